import json
import resource
import subprocess
from zipfile import ZipFile

import pytest

from tests.processes.work import open_study, stored_votes, voting
from tests.support.product import Product, eventually
from tests.support.samples import csv_bytes, planted_reviews


def tables(backup):
    """Each table's rows."""
    with ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.startswith("tables/")]
        return {name: list(map(json.loads, archive.read(name).splitlines())) for name in names}


def succeeds(product, *arguments):
    result = product.run(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def refuses(product, *arguments):
    result = product.run(*arguments)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_backup_taken_under_votes_is_one_moment_and_moves_to_the_other_engine(
    postgres_url, product, tmp_path_factory
):
    product.start("serve")
    api, backup = product.client(), product.folder / "backup.zip"
    reviews = csv_bytes(planted_reviews(reviews=1500, venues=100))
    study = open_study(api, reviews, venues=100, pairs_per_venue=5)
    found = api("GET", "reviews/?search=common1")["count"]
    with voting(api, study, voters=3) as acknowledged:
        eventually(lambda: len(acknowledged) >= 10)
        before = set(acknowledged)
        succeeds(product, "backup", backup)
    product.stop()

    other = "" if "DATABASE_URL" in product.environment else postgres_url
    moved = Product(tmp_path_factory.mktemp("moved"), DATABASE_URL=other)
    succeeds(moved, "restore", backup)
    succeeds(moved, "backup", "again.zip")

    assert backup.stat().st_mode & 0o077 == 0
    assert tables(moved.folder / "again.zip") == tables(backup)
    assert (moved.home / "secret_key").read_text() == (product.home / "secret_key").read_text()
    try:
        moved.start("serve")
        api = moved.client()
        stored, voters = stored_votes(api, study), api("GET", "annotators/")["results"]
        assert before <= set(stored)
        assert api("GET", "reviews/?search=common1")["count"] == found > 0
        assert sum(voter["vote_count"] for voter in voters) == len(stored)
        assert api("POST", "annotators/", json={"study": study["id"]})["id"] == 4
    finally:
        moved.stop()


def test_nothing_is_overwritten_unasked_and_replacing_keeps_a_copy(product):
    product.start("serve")
    earlier = product.client()
    succeeds(product, "backup", "one.zip")
    later = product.client()

    assert "never overwrites" in refuses(product, "backup", "one.zip")
    assert "--replace" in refuses(product, "restore", "one.zip")
    assert later("GET", "datasets/")["count"] == 0

    succeeds(product, "restore", "one.zip", "--replace")

    assert earlier("GET", "datasets/")["count"] == 0
    with pytest.raises(AssertionError, match="token"):
        later("GET", "datasets/")
    [kept] = product.folder.glob("before-restore-*.zip")
    assert len(tables(kept)["tables/annotation_apitoken.jsonl"]) == 1 + 2


def rewritten(backup, name, change):
    with ZipFile(backup) as source, ZipFile(backup.with_name("changed.zip"), "w") as target:
        for member in source.namelist():
            content = source.read(member)
            target.writestr(member, change(content) if member.endswith(name) else content)
    return target.filename


def test_a_backup_that_cannot_be_restored_changes_nothing(product):
    product.migrate()
    succeeds(product, "token")
    backup = product.folder / succeeds(product, "backup").strip()
    (product.folder / "cut.zip").write_bytes(backup.read_bytes()[:-200])

    assert "damaged" in refuses(product, "restore", "cut.zip", "--replace")
    later = rewritten(backup, "manifest.json", lambda text: text.replace(b"0001_", b"9999_"))
    assert "later release" in refuses(product, "restore", later, "--replace")
    orphan = rewritten(backup, "auth_user.jsonl", lambda text: text.replace(b"\n[1,", b"\n[2,"))
    assert "refused a row" in refuses(product, "restore", orphan, "--replace")

    assert tables(product.folder / succeeds(product, "backup", "after.zip").strip()) == tables(
        backup
    )


@pytest.mark.once
def test_a_backup_with_no_room_or_nothing_to_save_leaves_no_file(postgres_url, product):
    product.environment["DATABASE_URL"] = postgres_url
    assert "nothing to back up" in refuses(product, "backup")
    succeeds(product, "token")

    result = subprocess.run(
        **product.options(["backup"]),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )

    assert (result.returncode, result.stdout) == (1, "")
    assert "Cannot write" in result.stderr
    assert [path.name for path in product.folder.iterdir()] == ["home"]

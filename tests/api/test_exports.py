import json

import pytest

from annotation.models import Review
from annotation.services.datasets.datasets import import_dataset
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from modeling.files.reviews import read_reviews
from tests.support.samples import DEMO_FILE, PAPER_SCHEMES, csv_rows
from tests.support.steps import command, streamed, vote_for, work

AWKWARD = "=HYPERLINK(\"x\"),\r\n'quoted' 🙂\u2028 "


def json_lines(content):
    return [json.loads(line) for line in content.decode().splitlines()]


def command_rows(tmp_path, name, *options):
    output = tmp_path / "out.jsonl"
    command(name, DEMO_FILE, *options, "--topics=5", "--min-count=2", f"--output={output}")
    return json_lines(output.read_bytes())


def without(rows, *names):
    return [{key: value for key, value in row.items() if key not in names} for row in rows]


@pytest.mark.parametrize("what", ["rankings", "pairs", "votes"])
def test_a_stream_holds_what_the_pages_hold(api, study, what):
    vote_for(study, "ab-ab-ab", name="=Sum")
    parent = f"runs/{study.source.run_id}" if what == "rankings" else f"studies/{study.pk}"
    path, query = f"/api/v1/{parent}/{what}", {"venue_id": study.pairs.first().group.key}

    paged = api.get(f"{path}/", query | {"page_size": 1000}).json()["results"]
    lines = json_lines(streamed(api.get(f"{path}.jsonl", query)))
    table = csv_rows(streamed(api.get(f"{path}.csv", query, HTTP_ACCEPT="text/csv")))

    assert lines == paged
    assert {row["venue_id"] for row in lines} == {query["venue_id"]}
    assert (len(table), list(table[0])) == (len(lines), list(lines[0]))


def test_json_lines_are_exact_and_csv_is_guarded_in_a_way_that_the_reader_undoes(api, run):
    Review.objects.update(text=AWKWARD)
    path = f"/api/v1/runs/{run.pk}/rankings"

    lines = json_lines(streamed(api.get(f"{path}.jsonl")))
    table = streamed(api.get(f"{path}.csv", {"scheme": "chi2", "excel": "true"}))

    assert {row["text"] for row in lines} == {AWKWARD}
    assert table.startswith(b"\xef\xbb\xbf")
    assert {row["text"] for row in csv_rows(table)} == {f"'{AWKWARD}"}
    assert [review.text for review in read_reviews(table).reviews] == [AWKWARD] * 170


def test_the_worker_and_the_command_give_the_same_rankings(api, run, tmp_path):
    exported = json_lines(streamed(api.get(f"/api/v1/runs/{run.pk}/rankings.jsonl")))

    by_command = command_rows(tmp_path, "rank", *(f"--scheme={name}" for name in PAPER_SCHEMES))

    assert without(exported, "topic", "invented") == by_command


def test_rankings_end_with_the_stars_and_the_day(api, tmp_path):
    file, output = tmp_path / "in.csv", tmp_path / "out.jsonl"
    file.write_text('text,rating,date\nCold soup,FOUR,"March 14, 2024"\nWarm bread,,a week ago\n')
    dataset = import_dataset(file_name="in.csv", content=file.read_bytes())
    run = start_run(dataset, settings=RankSettings(), schemes=["random"])
    work()

    command("rank", file, "--scheme=random", f"--output={output}")

    for content in (
        output.read_bytes(),
        streamed(api.get(f"/api/v1/runs/{run.pk}/rankings.jsonl")),
    ):
        assert {row["text"]: list(row.items())[-2:] for row in json_lines(content)} == {
            "Cold soup": [("stars", "4"), ("date", "2024-03-14")],
            "Warm bread": [("stars", ""), ("date", None)],
        }


def test_the_worker_and_the_command_choose_the_same_pairs(api, draft, tmp_path):
    exported = json_lines(streamed(api.get(f"/api/v1/studies/{draft.pk}/pairs.jsonl")))

    options = "--schemes", "samr-vt", "chi2", "--venues=4", "--pairs-per-venue=2"

    assert without(exported, "invented", "context") == command_rows(tmp_path, "pairs", *options)


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_agreement_on_exported_votes_gives_the_studys_results(
    api, study, tmp_path, capfd, extension
):
    for sides in ("aaaaaabb", "aab-ab-b", "bbaaaaaa"):
        vote_for(study, sides)
    file = tmp_path / "votes"
    file.write_bytes(streamed(api.get(f"/api/v1/studies/{study.pk}/votes.{extension}")))

    command("agreement", file, "--json")

    results = api.get(f"/api/v1/studies/{study.pk}/results/").json()
    assert results["vote_count"] == 24
    assert without([json.loads(capfd.readouterr().out)], "schemes") == without([results], "schemes")


@pytest.mark.parametrize("names", ["venue_name", "ignored"])
def test_the_worker_and_the_command_agree_on_the_new_schemes(api, tmp_path, names):
    file, output, schemes = tmp_path / "in.csv", tmp_path / "out.jsonl", ["surprise", "outlier"]
    file.write_bytes(DEMO_FILE.read_bytes().replace(b"venue_name", names.encode()))
    dataset = import_dataset(file_name="in.csv", content=file.read_bytes())
    run = start_run(dataset, settings=RankSettings(), schemes=schemes)
    work()

    command("rank", file, *(f"--scheme={name}" for name in schemes), f"--output={output}")

    exported = json_lines(streamed(api.get(f"/api/v1/runs/{run.pk}/rankings.jsonl")))
    assert without(exported, "topic", "invented") == json_lines(output.read_bytes())

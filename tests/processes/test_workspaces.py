"""Every release's workspace opens whole. On PostgreSQL it gets there by backup and restore."""

import html
import json
import re
from statistics import fmean
from zipfile import ZipFile

import pytest
import requests

from tests.support.product import PASSWORD, Product, eventually
from tests.workspaces.make import FOLDER, Api

FIXTURES = sorted(FOLDER.glob("*.zip"))
WAYS = [(fixture, "folder") for fixture in FIXTURES]
WAYS += [(one, "backup") for one in FIXTURES if "backup.zip" in ZipFile(one).namelist()]


def as_far_as(recorded, found):
    """What was found, without the fields that later releases added."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        return {key: as_far_as(recorded[key], found[key]) for key in recorded if key in found}
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        return list(map(as_far_as, recorded, found))
    if isinstance(recorded, float) and found == pytest.approx(recorded, rel=1e-9):
        return recorded
    return found


def without_verdict(results):
    """A verdict is not stored: each release works it out from the votes by its own method."""
    design = {key: results["design"][key] for key in ("sampling", "stop_early")}
    return {key: results[key] for key in results.keys() - {"verdict", "words"}} | {"design": design}


def incidents(findings):
    """Findings are made again when their format changes, and other kinds may then differ."""
    return [row for row in findings if row["kind"] == "incident"]


def install(fixture, way, product):
    old = Product(product.folder)
    with ZipFile(fixture) as archive:
        if way == "backup":
            archive.extract("backup.zip", product.folder)
        else:
            archive.extractall(product.home, ["samr.sqlite3", "secret_key"])
        record = archive.read("record.json").decode()
    if way == "folder" and "DATABASE_URL" in product.environment:
        assert old.run("backup", "backup.zip").returncode == 0  # of the tables as they were
    if (product.folder / "backup.zip").exists():
        restored = product.run("restore", "backup.zip")
        assert restored.returncode == 0, restored.stderr
    return json.loads(record.replace(json.loads(record)["url"], product.url))


def text_at(link, browser=requests):
    page = browser.get(link)
    assert page.status_code == 200, link
    return html.unescape(page.text)


@pytest.mark.parametrize(("fixture", "way"), WAYS, ids=lambda value: getattr(value, "stem", value))
def test_a_released_workspace_opens_whole(product, fixture, way):
    record = install(fixture, way, product)
    answers = record["answers"]

    assert product.start("serve") == {}  # no admin link, as the password is kept

    api = Api(product.url, record["token"])
    for path, rows in answers.items():
        if path.endswith("/findings.jsonl"):
            eventually(lambda: api.get("datasets/1/overview/")["status"] == "finished")
            assert as_far_as(incidents(rows), incidents(api.rows(path))) == incidents(rows) != []
            continue
        assert rows
        if path.endswith("/results/") and "verdict" in rows[0]:
            rows = list(map(without_verdict, rows))
        if path == "annotators/":  # their links have a new form; the old ones are followed below
            rows = [{key: row[key] for key in row.keys() - {"personal_link"}} for row in rows]
        assert as_far_as(rows, api.rows(path)) == rows, path
    assert api.request("GET", "runs/1/model/").content.startswith(b"PK")

    [owner] = answers["owner-links/"]
    top = {"scheme": owner["scheme"], "venue_id": owner["venue_id"], "rank": 1}
    best = next(row for row in answers["runs/1/rankings.jsonl"] if top.items() <= row.items())
    assert best["text"] in text_at(f"{owner['link']}reviews.csv").replace('""', '"')
    assert best["venue_name"] in text_at(owner["link"])

    assert api.get(f"owner-links/{owner['id']}/")["can_reply"] == owner.get("can_reply", False)
    word = max(re.findall(r"\b[a-z]+\b", best["text"]), key=len).upper()
    assert best["review_id"] in {
        row["review_id"] for row in api.get(f"reviews/?search={word}")["results"]
    }

    resumed = 0
    for annotator in answers["annotators/"]:
        progress = record["ballots"][str(annotator["id"])]
        assert as_far_as(progress, api.get(f"annotators/{annotator['id']}/ballot/")) == progress
        if ballot := progress["ballot"]:
            page = text_at(annotator["personal_link"])
            assert page.index(ballot["first"]) < page.index(ballot["second"])
            vote = {
                "position": ballot["position"],
                "answers": ["first"] * len(progress.get("questions", "?")),
            }
            after = api.post(f"annotators/{annotator['id']}/vote/", **vote)
            assert after["vote_count"] == progress["vote_count"] + 1
            resumed += 1
    assert resumed >= 3
    assert all(text_at(link) for one in answers["studies/"] if (link := one["annotator_link"]))

    admin, login = requests.Session(), f"{product.url}/login/"
    form = {"username": "admin", "password": PASSWORD}
    admin.post(login, form | {"csrfmiddlewaretoken": admin.get(login).cookies["csrftoken"]})
    for page in ("datasets/1", "runs/1", "evaluations/1", "item-runs/1", "studies/1/results"):
        assert "Invented street" in text_at(f"{product.url}/{page}/", admin)
    assert api.make("studies", run=1, schemes=["surprise", "chi2"])["pair_count"] > 0
    for learned in answers.get("learned-schemes/", []):
        assert "length" in json.dumps(learned["report"])
        again = api.make("runs", dataset=1, schemes=[learned["name"]])["id"]
        ranked = api.rows(f"runs/{again}/rankings.jsonl")
        first, rest = (
            [len(r["text"]) for r in ranked if (r["rank"] <= 5) == top] for top in (1, 0)
        )
        assert fmean(first) < fmean(rest)

from datetime import date

import pytest

from annotation.models import Dataset
from annotation.services.datasets.datasets import import_dataset
from annotation.services.owners.follow_up import mark_handled
from annotation.services.owners.overviews import stop_finding
from annotation.services.rankings.runs import start_run
from modeling.changes.table import ChangeRow, change_table
from modeling.common.settings import RankSettings
from modeling.files.reviews import read_reviews
from tests.support.samples import csv_rows
from tests.support.steps import streamed, work
from tests.support.uploads import send
from tests.support.venues import ROACH, VOMIT, file_of, loud_march, past, read_dataset

ROWS = [
    *(("inn", VOMIT, date(2023, 11, 2), 1), ("deli", ROACH, date(2024, 3, 2), 1)),
    *(("deli", "The soup was cold.", "", 2), *past("inn", 4), *past("deli"), *loud_march("deli")),
]


OPEN = {"handled": False, "note": ""}


@pytest.fixture
def route(api):
    dataset = import_dataset(file_name="a.csv", content=file_of(ROWS))
    api.post(f"/api/v1/datasets/{dataset.pk}/overview/")
    work()
    return f"/api/v1/datasets/{dataset.pk}/findings"


@pytest.mark.parametrize(
    "dates", [{"since": "2023-11-01"}, {"since": "2024-03-01", "until": "2024-03-20"}]
)
def test_chosen_dates_give_what_the_command_does_in_pages_or_as_a_file(api, route, dates):
    file = read_reviews(file_of(ROWS))
    expected = [row._asdict() for row in change_table(file.reviews, file.days, **dates).rows]

    rows, page = [], {"next": f"{route}/?page_size=1&{'&'.join(map('='.join, dates.items()))}"}
    while page["next"]:
        page = api.get(page["next"]).json()
        rows += page["results"]
    exported = csv_rows(streamed(api.get(f"{route}.csv", dates)))

    assert len(expected) >= 2
    assert sorted(rows, key=lambda row: row["venue_id"]) == [
        row | {"venue_name": row["venue_id"], "invented": False} | OPEN for row in expected
    ]
    assert list(exported[0]) == [*ChangeRow._fields, "invented", "handled", "note"]
    assert [row["review_ids"] for row in exported] == [row["review_ids"] for row in rows]


def test_without_dates_each_venue_has_the_period_that_its_page_opens_on(api, route):
    (incident,) = api.get(f"{route}/", {"kind": "incident"}).json()["results"]

    assert (incident["venue_id"], incident["review_ids"]) == ("deli", "r1")
    assert api.get(f"{route}/", {"venue_id": "inn"}).json()["count"] == 0
    assert "theme" in {row["kind"] for row in csv_rows(streamed(api.get(f"{route}.csv")))}
    refused = {"until": "2024-01-01"}, {"since": "soon"}, {"kind": "praise"}, {"venue_id": "dely"}
    for query in (*refused, {"since": "2024-01-01", "open": True}):
        assert api.get(f"{route}/", query).status_code == 400


def test_open_findings_are_of_any_period_until_they_are_handled(api, route):
    def incidents(**query):
        rows = api.get(f"{route}/", {"open": True, "kind": "incident"} | query).json()["results"]
        return sorted((row["venue_id"], row["review_ids"], row["quotes"]) for row in rows)

    old, new = ("inn", "r0", VOMIT), ("deli", "r1", "I found a <cockroach> in my soup.")
    assert (incidents(), incidents(venue_id="inn")) == ([new, old], [old])

    mark_handled(Dataset.objects.get(), "incident:contamination", ["r1"])

    exported = csv_rows(streamed(api.get(f"{route}.csv", {"open": True})))
    assert incidents() == [old]
    assert {("inn", "incident"), ("deli", "theme")} <= {
        (r["venue_id"], r["kind"]) for r in exported
    }


def test_no_part_is_given_for_the_whole(api):
    dataset = import_dataset(file_name="a.csv", content=file_of(ROWS[:1]))
    own = f"/api/v1/datasets/{dataset.pk}"

    def state():
        return api.get(f"{own}/overview/").json()["status"], api.get(f"{own}/findings/").status_code

    def refusal():
        return api.get(f"{own}/findings/").json()["detail"]

    assert state() == ("unread", 409)
    assert state() == ("queued", 409)  # asking for them was enough
    work()
    assert state() == ("finished", 200)
    send(file_of(ROWS[1:2], prefix="n"), dataset)
    assert state() == ("queued", 409)
    assert "are being read" in refusal()
    stop_finding(dataset)
    assert "ended early (Stopped). To have them read, POST" in refusal()
    assert state() == ("cancelled", 409)


def test_dates_are_refused_where_the_reviews_have_none(api):
    route = f"/api/v1/datasets/{read_dataset(ROWS[:1], dated=False).pk}/findings/"

    assert "have no dates" in api.get(route, {"since": "2020-01-01"}).json()["detail"]
    assert api.get(route).json()["count"] == 1


@pytest.mark.parametrize("query", [{}, {"since": "2024-01-01"}])
def test_a_finding_is_handled_even_if_its_reviews_id_has_a_space(api, query):
    dataset = read_dataset(ROWS[1:2], prefix="my review ")
    mark_handled(dataset, "incident:contamination", ["my review 0"], note="Done")

    (row,) = api.get(f"/api/v1/datasets/{dataset.pk}/findings/", query).json()["results"]

    assert (row["review_ids"], row["handled"], row["note"]) == ("my review 0", True, "Done")


def test_a_rankings_top_reviews_are_chosen_within_the_dates(api):
    dataset = import_dataset(file_name="a.csv", content=file_of(ROWS))
    run = start_run(dataset, settings=RankSettings(), schemes=["random"])
    work()
    route, dates = f"/api/v1/runs/{run.pk}/rankings", {"since": "2024-03-01"}
    march = api.get(f"{route}/", dates).json()["results"]

    top = api.get(f"{route}/", dates | {"max_rank": 2}).json()["results"]
    exported = csv_rows(streamed(api.get(f"{route}.csv", dates | {"max_rank": 2})))

    assert (top, top[1]["rank"] > 2) == (march[:2], True)
    assert [row["review_id"] for row in exported] == [row["review_id"] for row in top]

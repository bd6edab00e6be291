import re

import pytest
from django.urls import reverse

from annotation import paging
from annotation.models import JudgedReview
from annotation.services.datasets import search as searching
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.owners.review_lists import narrowed
from tests.support.samples import csv_bytes, csv_rows
from tests.support.steps import streamed
from tests.support.uploads import send


@pytest.mark.parametrize("head", [1, 20, 10_000])
def test_pages_found_by_key_make_up_the_whole_list_in_order(run, monkeypatch, head):
    monkeypatch.setattr(paging, "_HEAD", head)
    rows = run.rankings.get(scheme="chi2").rows.filter(review__text__icontains="a")
    rows.filter(rank=2).update(score=None)
    expected = sorted(rows, key=lambda row: (row.score is None, -(row.score or 0), row.pk))

    pages = paging.paginator_of(rows.order_by(*JudgedReview.BY_SCORE), 7)

    assert pages.count == len(expected) > 100
    assert [row for page in pages for row in page] == expected


@pytest.mark.parametrize("most_listed", [2, 2000])
def test_a_search_finds_texts_and_venue_names_however_many_match(run, monkeypatch, most_listed):
    monkeypatch.setattr(searching, "MOST_LISTED", most_listed)
    rows = run.rankings.first().rows.select_related("review", "venue")

    for search in ("the", run.dataset.venues.first().name.lower(), "nowhere at all"):
        found = narrowed(rows, run.dataset, search=search)

        texts = {row: f"{row.review.text}\n{row.venue.name}".lower() for row in rows}
        assert list(found) == [
            row for row, text in texts.items() if re.search(rf"\b{search}\b", text)
        ]


def test_a_runs_venue_list_leaves_out_venues_that_were_added_later(run, admin):
    send(csv_bytes([("Late Arrival", "Opened last week")], ["venue_id", "text"]), run.dataset)

    page = admin.get(reverse("venues", args=[run.pk]))

    assert page.status_code == 200
    assert "Late Arrival" not in page.text


def test_venues_keep_the_sizes_that_a_run_saw_whatever_changes_later(dataset):
    sizes, first = dict(dataset.venues.values_list("pk", "review_count")), dataset.imports.get()
    grown, gone, taker = dataset.venues.order_by("pk")[:3]

    send(csv_bytes([(grown.key, "Opened last week")], ["venue_id", "text"]), dataset)
    merge_venues(dataset, [(gone, taker)])

    assert dict(dataset.venues_up_to(first.pk).values_list("pk", "seen_count")) == sizes


def test_a_search_of_several_rankings_is_counted_and_paged_whole(run, api):
    address, asked = f"/api/v1/runs/{run.pk}/rankings", {"search": "coffee", "page_size": 7}
    expected = csv_rows(streamed(api.get(f"{address}.csv", asked)))

    pages = [api.get(f"{address}/", asked).json()]
    while pages[-1]["next"]:
        pages.append(api.get(pages[-1]["next"]).json())

    found = [(row["scheme"], row["review_id"]) for page in pages for row in page["results"]]
    assert found == [(row["scheme"], row["review_id"]) for row in expected]
    assert pages[0]["count"] == len(expected) > 14

import json

import pytest

from modeling.files import preview
from tests.api.datasets.test_imports import post
from tests.support.samples import csv_rows
from tests.support.steps import streamed, work

MAY = (
    b"review_id,venue_name,address,text\n"
    b"ChZDSUhNMA,Deli,1 Elm Rd,Lovely\nChZDSUhNMB,Inn,2 Oak St,Loud\n"
)
JUNE = (
    MAY.replace(b"Lovely", b"Got food poisoning")
    + b"ChZDSUhNMC,Deli,9 Ash St,Dark\nChZDSUhNMD,Inn,2 Oak St,\nChZDSUhNME,Inn,2 Oak St,a,b\n"
)
UNSURE = b"venue_name,address,text\nDeli,1 Elm Road,Damp\n"
COUNTS = "duplicate", "edited", "rejected", "without_text", "matched_venue", "created_venue"


@pytest.fixture
def may(api):
    return post(api, "datasets", MAY).json()["id"]


def listed(api, route, *fields):
    return [tuple(map(row.get, fields)) for row in api.get(f"/api/v1/{route}/").json()["results"]]


def test_the_preview_gives_what_the_import_then_does_and_undo_takes_it_back(api, may):
    plan = post(api, "uploads/preview", JUNE, dataset=may).json()["plan"]
    result = post(api, "uploads", JUNE, dataset=may).json()["result"]

    for counts in (plan, result):
        assert [counts[f"{name}_count"] for name in COUNTS] == [1, 1, 1, 1, 2, 1]
    assert (plan["new_count"], result["imported_count"], result["row_count"]) == (1, 1, 5)
    assert ("Got food poisoning", "Lovely") in listed(api, "reviews", "text", "earlier_text")

    undone = [api.post(f"/api/v1/imports/{result['id']}/undo/").status_code for _ in range(2)]
    assert undone == [204, 404]
    assert listed(api, "reviews", "text", "earlier_text") == [("Lovely", None), ("Loud", None)]


def test_a_doubt_is_a_400_with_the_plan_until_it_is_answered(api, may):
    asked = post(api, "uploads", UNSURE, dataset=may)
    (venue,) = asked.json()["plan"]["venues"]
    assert (asked.status_code, venue["outcome"]) == (400, "in doubt")
    assert "or is it 'Deli, 1 Elm Rd'?" in asked.json()["detail"]

    def answered(stored):
        return post(
            api, "uploads", UNSURE, dataset=may, venues=json.dumps({venue["venue_id"]: stored})
        )

    assert "no venue 'Pub'" in answered("Pub").json()["detail"]
    assert answered(venue["candidates"][0]["venue_id"]).json()["result"]["matched_venue_count"] == 1


def test_a_worker_finds_a_large_files_plan_which_is_then_confirmed(api, may, monkeypatch):
    monkeypatch.setattr(preview, "PREVIEW_ROWS", 1)
    content = UNSURE + b"".join(b"Inn,2 Oak St,Soup %d\n" % n for n in range(900))
    assert post(api, "uploads/preview", content, dataset=may).json()["plan"] is None
    route = "/api/v1/uploads/{id}/".format(
        **post(api, "uploads", content, dataset=may, dry_run=True).json()
    )
    work()
    found = api.get(route).json()
    assert (found["status"], found["result"], found["plan"]["new_count"]) == ("finished", None, 901)

    api.post(f"{route}confirm/")
    work()
    assert "a new venue, or" in api.get(route).json()["message"]
    twice = [api.post(f"{route}confirm/", {"other_venues": "suggested"}, "json") for _ in range(2)]
    work()

    assert [response.status_code for response in twice] == [202, 409]
    assert listed(api, "venues", "venue_name", "review_count") == [("Deli", 2), ("Inn", 901)]


def test_venues_are_renamed_and_merged(api, may):
    post(api, "uploads", UNSURE, dataset=may, other_venues="new")
    route = f"/api/v1/datasets/{may}/merges/"
    likely = api.get(route).json()
    assert likely == {"merges": [{"venue_id": "Deli, 1 Elm Road", "into": "Deli, 1 Elm Rd"}]}

    assert [api.post(route, likely, "json").status_code for _ in range(2)] == [201, 409]
    (first,), _ = listed(api, "venues", "id")
    assert api.patch(f"/api/v1/venues/{first}/", {"venue_name": " "}, "json").status_code == 400
    api.patch(f"/api/v1/venues/{first}/", {"venue_name": "Rosa's"}, "json")

    fields = "venue_id", "venue_name", "address", "review_count"
    assert listed(api, "venues", *fields)[0] == ("Deli, 1 Elm Rd", "Rosa's", "1 Elm Rd", 2)
    assert listed(api, "imports", "file_name") == [("file0.csv",), ("file0.csv",), ("",)]
    assert b"".join(api.get(f"/api/v1/datasets/{may}/file/").streaming_content) == UNSURE


def test_an_additions_rows_left_out_are_listed_in_the_files_order(api, may):
    taken = b"ChZDSUhNMB,Deli,1 Elm Rd,Damp\n"
    result = post(
        api, "uploads", JUNE.replace(b"ChZDSUhNMB,Inn,2 Oak St,Loud\n", taken), dataset=may
    )
    again = post(api, "uploads", JUNE, dataset=may)

    def outcomes(upload):
        file = api.get(f"/api/v1/imports/{upload.json()['result']['id']}/rejects/")
        return [row["outcome"] for row in csv_rows(streamed(file))]

    assert outcomes(result) == ["rejected", "without text", "rejected"]
    assert outcomes(again) == [*["duplicate"] * 3, "without text", "rejected"]

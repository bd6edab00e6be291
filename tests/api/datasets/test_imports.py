import json

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Dataset
from modeling.files import preview
from tests.support.samples import csv_rows
from tests.support.steps import streamed, work

UNCLEAR = b"Table Name,Said,when\nx,Caf\x8e,01/02/2024\nx,b,\ny,c,\ny,,\ny,d,e,f\n"
ANSWERS = {
    "columns": json.dumps({"text": "Said", "venue_name": "Table Name"}),
    "encoding": "mac-roman",
    "date_order": "dmy",
}


def post(api, route, *contents, **fields):
    files = [SimpleUploadedFile(f"file{n}.csv", content) for n, content in enumerate(contents)]
    return api.post(f"/api/v1/{route}/", {"file": files, **fields})


def test_a_dataset_takes_a_mapping_and_accounts_for_every_row(api):
    dataset = post(api, "datasets", UNCLEAR, **ANSWERS).json()

    (source,) = dataset["imports"]
    names = "row", "imported", "without_text", "duplicate", "rejected"
    assert [source[f"{name}_count"] for name in names] == [5, 3, 1, 0, 1]
    assert api.get("/api/v1/reviews/").json()["results"][0]["text"] == "Café"
    rejects = csv_rows(streamed(api.get(f"/api/v1/imports/{source['id']}/rejects/")))
    assert [(row["line"], row["outcome"], row["text"]) for row in rejects] == [
        ("5", "without text", ""),
        ("6", "rejected", "y,d,e,f"),
    ]
    assert streamed(api.get(f"/api/v1/imports/{source['id']}/file/")) == UNCLEAR


def test_a_preview_asks_and_stores_nothing(api):
    asked = post(api, "uploads/preview", UNCLEAR).json()
    answered = post(api, "uploads/preview", UNCLEAR, **ANSWERS).json()

    assert (asked["asks_for"], asked["columns"]) == ("text", ["Table Name", "Said", "when"])
    assert (answered["problem"], answered["venue_count"]) == ("", 2)
    assert answered["reviews"][0]["venue_name"] == "x"
    assert not Dataset.objects.exists()


def test_bad_uploads_are_refused_at_once(api, dataset):
    for fields, cause in [
        ({}, "Columns found: Table Name"),
        ({"columns": "[1]"}, "Give an object"),
        ({"colums": "{}"}, "no such field"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"dataset": dataset.pk, "invented": True}, "never mix"),
    ]:
        response = post(api, "uploads", UNCLEAR, **fields)

        assert (response.status_code, cause in response.text) == (400, True)
    assert Dataset.objects.count() == 1


def test_several_files_are_read_as_one_and_can_be_added_to(api):
    files = b"business_id,text\nb1,Soup\n", b"business_id,name\nb1,Inn\n"
    first = post(api, "uploads", *files).json()

    again = post(api, "uploads", files[0] + b"b1,Tea\n", dataset=first["dataset"]).json()

    assert (again["status"], again["result"]["duplicate_count"]) == ("finished", 1)
    (venue,) = api.get("/api/v1/venues/").json()["results"]
    assert (venue["venue_name"], venue["review_count"]) == ("Inn", 2)


def test_a_large_upload_is_polled_and_can_be_cancelled(api, monkeypatch):
    monkeypatch.setattr(preview, "PREVIEW_ROWS", 1)
    content = "".join(f"soup {n}\n" for n in range(500)).join(["text\n", ""]).encode()
    kept, dropped = (post(api, "uploads", content).json() for _ in range(2))
    assert (kept["status"], kept["result"]) == ("queued", None)

    assert api.post(f"/api/v1/uploads/{dropped['id']}/cancel/").json()["status"] == "cancelled"
    work()

    assert api.get(f"/api/v1/uploads/{kept['id']}/").json()["result"]["imported_count"] == 500
    assert api.post(f"/api/v1/uploads/{kept['id']}/cancel/").status_code == 409
    assert Dataset.objects.get().review_count == 500

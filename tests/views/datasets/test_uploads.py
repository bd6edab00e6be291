from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.urls import reverse

from annotation.models import Dataset, Review, StoredFile
from annotation.services.datasets import import_rows
from annotation.services.datasets.datasets import delete_abandoned_datasets
from annotation.services.owners.links import create_owner_link
from tests.support.samples import csv_rows
from tests.support.steps import streamed, vote_for, work
from tests.support.uploads import send

UNCLEAR = b"Table Name,review\nx,<b>soup</b>\nx,\ny,tea\n"


def upload(admin, content, page="/"):
    return admin.post(page, {"file": SimpleUploadedFile("may.csv", content)})["Location"]


def test_the_preview_asks_shows_the_answer_and_imports_only_when_confirmed(admin):
    page = upload(admin, UNCLEAR)
    answer = {"venue_name": "=Table Name"}

    asked = admin.get(page).text
    assert "Which column names the venue?" in asked
    assert "review (automatic)" in asked
    assert "UTF-8 (detected)" in asked
    assert "&lt;b&gt;soup" in asked
    assert admin.post(page, {"confirm": ""}).status_code == 400
    assert "2 reviews of 2 venues" in admin.post(page, answer).text
    assert not Dataset.visible().exists()

    for _ in range(2):  # a second click does no harm
        done = admin.post(page, answer | {"confirm": ""}, follow=True).text
    assert "Skipped 1 row without text." in done
    assert Dataset.visible().get().review_count == 2


def test_the_encoding_can_be_changed_in_the_preview(admin):
    page = upload(admin, "text\nCafé crème\n".encode("mac-roman"))

    assert "Line 2 is not valid UTF-8" in admin.post(page, {"encoding": "utf-8"}).text
    assert "Café crème" in admin.post(page, {"encoding": "mac-roman"}).text


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n" + bytes(99), "not a table"), (b'[{"text": "a"}', "cut short")],
)
def test_a_file_that_no_choice_can_mend_is_refused_and_not_kept(admin, content, message):
    response = admin.post("/", {"file": SimpleUploadedFile("may.csv", content)})

    assert (response.status_code, message in response.text) == (400, True)
    assert (Dataset.objects.count(), StoredFile.objects.count()) == (0, 0)


def test_too_many_files_are_told_to_be_zipped(admin, api):
    def files():
        return {"file": [SimpleUploadedFile(f"{n}.csv", b"text\nsoup") for n in range(101)]}

    page, answer = admin.post("/", files()), api.post("/api/v1/uploads/", files(), "multipart")

    assert (page.status_code, answer.status_code) == (400, 400)
    assert "at most 100 files. Put them in one zip" in answer.json()["detail"] in page.text


def test_the_scale_of_ratings_is_shown_can_be_changed_and_holds_for_the_next_file(admin):
    page = upload(admin, b"text,rating\nCold soup,4\nWarm bread,8\n")

    shown = admin.get(page).text
    assert "10 (automatic)" in shown
    assert "ratings out of 10, so 8 is 4 stars" in shown
    assert "ratings out of 20" in admin.post(page, {"rating_scale": "20"}).text

    admin.post(page, {"confirm": ""})
    send(b"text,rating\nNo towels,3\n", Dataset.visible().get())
    send(b"comment,rating\nFrom another site,3\n", Dataset.visible().get())
    stars = Review.objects.order_by("pk").values_list("stars", flat=True)
    assert list(stars) == ["2", "4", "1.5", "3"]


def test_a_cancelled_upload_leaves_nothing(admin):
    page = upload(admin, "text\nCafé crème brûlée\n".encode() + b"caf\xe9\n")
    assert "encoding is unclear" in admin.get(page).text
    assert f'action="{page}cancel/"' in admin.get("/").text

    admin.post(f"{page}cancel/")

    assert (Dataset.objects.count(), StoredFile.objects.count()) == (0, 0)


def test_an_owners_link_shows_the_new_ranking_and_marks_what_is_new(admin, client, run):
    dataset = run.dataset
    venue, other = dataset.venues.order_by("pk")[:2]
    link = create_owner_link(venue, scheme="chi2").get_absolute_url()
    untouched = create_owner_link(other, scheme="chi2").get_absolute_url()
    assert ">New<" not in client.get(link).text

    files = reverse("dataset-files", args=[dataset.pk])
    page = upload(admin, f"venue_id,text\n{venue.key},A fox came in\n".encode(), files)
    admin.post(page, {"confirm": ""})
    assert "Import 2" in admin.get(files).text
    assert "1 review is not in this list yet" in client.get(link).text
    work()

    assert "New on" in client.get(link).text
    only_new = client.get(link, {"new": 1, "all": 1}).text
    assert (only_new.count(">New<"), only_new.count("fox")) == (1, 1)
    assert "New on" not in client.get(untouched).text

    send(f"venue_id,text\n{venue.key},A badger too\n".encode(), dataset)
    work()
    rows = csv_rows(streamed(client.get(f"{link}reviews.csv")))
    assert [row["text"] for row in rows if row["new"] == "new"] == ["A badger too"]


def test_the_warning_before_deleting_names_the_votes_and_links(admin, study):
    vote_for(study, "abababab")
    dataset = study.source.dataset
    create_owner_link(dataset.venues.earliest("pk"), scheme="chi2")

    page = admin.get(reverse("dataset-delete", args=[dataset.pk])).text

    assert "<strong>8 votes</strong>" in page
    assert f"{study}: 8 votes" in page.replace("&#x27;", "'")
    assert "1 owner link will stop working" in page


@pytest.mark.parametrize("through_api", [False, True])
def test_an_import_that_failed_through_no_fault_of_its_file_can_be_tried_again(
    admin, api, monkeypatch, through_api
):
    with monkeypatch.context() as patch:
        patch.setattr(
            import_rows.FileDraft, "publish", Mock(side_effect=OperationalError("locked"))
        )
        failed = send(b"venue,text\nInn,Cold soup\n")
    delete_abandoned_datasets()
    assert not Review.everything.exists()
    assert "Try again" in admin.get(failed.get_absolute_url()).text
    assert "was not imported" in admin.get("/").text

    if through_api:
        assert api.post(f"/api/v1/uploads/{failed.pk}/retry/").json()["status"] == "queued"
    else:
        admin.post(reverse("job-retry", args=[failed.job_id]))
    work()

    assert Dataset.visible().get().review_count == 1


def test_a_refused_file_offers_no_retry(admin, api):
    refused = send(b'venue,text\nInn,"never closed\nInn,lost\n')

    assert "Try again" not in admin.get(refused.get_absolute_url()).text
    assert api.post(f"/api/v1/uploads/{refused.pk}/retry/").status_code == 409

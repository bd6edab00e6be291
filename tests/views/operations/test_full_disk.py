"""SQLite is given a size limit, at which it fails as on a full disk. PostgreSQL gets a trigger."""

import errno
from contextlib import contextmanager

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile, TemporaryUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection

from annotation.models import Dataset, Job, RankedReview, Review
from annotation.services.operations.faults import DISK_FULL
from annotation.services.operations.jobs import retry_job
from tests.support.samples import csv_bytes, planted_reviews
from tests.support.steps import work

pytestmark = pytest.mark.django_db(transaction=True)

FULL = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE disk_full; END $$;
CREATE TRIGGER no_room BEFORE INSERT ON annotation_filechunk EXECUTE FUNCTION no_room();
CREATE TRIGGER no_room BEFORE INSERT ON annotation_apitoken EXECUTE FUNCTION no_room()
"""


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


@contextmanager
def full_disk():
    sqlite = connection.vendor == "sqlite"
    if sqlite:
        sql("VACUUM")  # so that no page is free
    sql("PRAGMA max_page_count = 1" if sqlite else FULL)
    try:
        yield
    finally:
        sql("PRAGMA max_page_count = 1000000000" if sqlite else "DROP FUNCTION no_room CASCADE")


def reviews():
    return {"file": SimpleUploadedFile("more.csv", csv_bytes(planted_reviews(reviews=600)))}


def test_a_page_and_the_api_name_the_cause_and_keep_what_is_stored(admin, api, dataset):
    admin.raise_request_exception = api.raise_request_exception = False

    with full_disk():
        page, answer = admin.post("/", reviews()), api.post("/api/v1/datasets/", reviews())
        assert admin.get(dataset.get_absolute_url()).status_code == 200

    assert (page.status_code, answer.status_code) == (503, 503)
    assert DISK_FULL in page.text
    assert answer.json() == {"detail": DISK_FULL}
    assert list(Dataset.visible()) == [dataset]
    assert Review.objects.count() == 170
    assert api.post("/api/v1/datasets/", reviews()).status_code < 300


def test_an_upload_that_fills_the_temporary_folder_names_the_cause(admin, settings, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    settings.FILE_UPLOAD_MAX_MEMORY_SIZE, admin.raise_request_exception = 0, False
    monkeypatch.setattr(TemporaryUploadedFile, "write", write)

    assert DISK_FULL in admin.post("/", reviews()).text


def test_a_job_fails_with_the_cause_and_finishes_once_there_is_room(admin, queued_run):
    with full_disk():
        work()
        page = admin.get(queued_run.get_absolute_url()).text

    assert DISK_FULL in page
    assert "Try again" in page
    assert not queued_run.published_rankings.exists()
    retry_job(Job.objects.get(run=queued_run))
    work()
    assert RankedReview.objects.count() == 170 * 6


def test_a_command_says_it_in_one_line():
    def make_tokens():
        for _ in range(100):  # the last page has room for a few
            call_command("token", "--name", "n" * 100)

    with full_disk(), pytest.raises(CommandError, match="The disk is full"):
        make_tokens()

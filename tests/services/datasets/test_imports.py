from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from annotation.models import Dataset, Import, Job, Pair, RankedReview, Review, Upload, Venue, Vote
from annotation.services.datasets import datasets, import_rows, imports
from annotation.services.errors import ConflictError
from annotation.services.operations import jobs
from annotation.services.owners.links import create_owner_link
from annotation.services.owners.review_lists import latest_rankings
from annotation.services.rankings.ranking_work import load_reviews
from modeling.files import preview
from modeling.files.options import ReadOptions
from tests.support.exports import EXPORTS, SAID
from tests.support.samples import DEMO_FILE, csv_rows
from tests.support.steps import vote_for, work
from tests.support.uploads import contents, send, stored_models

MAY = b"venue,author,date,text\nInn,Ann,2024-05-01,Cold soup\nInn,,,Great\nPub,Bo,2024-05-02,Loud\n"
JUNE = MAY + b"Inn,,,Great\nInn,Cy,2024-06-01,Cold soup\nBar,Di,2024-06-02,Dark\n"


@pytest.fixture
def may(db):
    return datasets.import_dataset(file_name="may.csv", content=MAY)


@pytest.fixture
def large(monkeypatch):
    """Every file counts as large, and so waits for a worker."""
    monkeypatch.setattr(preview, "PREVIEW_ROWS", 1)
    monkeypatch.setattr(preview, "_FURTHER", 1)
    monkeypatch.setattr("modeling.files.grids.PAGE_ROWS", 1)


def counts(upload):
    source = upload.result
    return source.imported_count, source.duplicate_count, source.rejected_count


def state(dataset):
    dataset.refresh_from_db()
    sizes = dict(dataset.venues.values_list("key", "review_count"))
    assert (dataset.review_count, dataset.venue_count) == (sum(sizes.values()), len(sizes))
    assert Review.objects.filter(source__dataset=dataset).count() == dataset.review_count
    return sizes


def test_next_months_export_adds_only_what_is_new(may):
    assert counts(send(JUNE, may)) == (3, 3, 0)
    assert counts(send(JUNE, may)) == (0, 6, 0)
    assert state(may) == {"Inn": 4, "Pub": 1, "Bar": 1}
    assert len(set(Review.objects.values_list("key", flat=True))) == 6


def test_a_review_is_known_again_when_its_date_stars_or_spacing_are_written_otherwise(db):
    first = b"place_id,author,date,rating,review\np,Ann,a week ago,5,Cold  soup\n"
    later = b"place_id,author,date,rating,review\np,Ann,a month ago,5.0,Cold soup \n"
    dataset = send(first).dataset

    assert counts(send(later, dataset)) == (0, 1, 0)


def test_the_same_words_at_another_venue_are_another_review(db):
    dataset = send(b'{"text": "Great", "business_id": "a"}').dataset

    assert counts(send(b'{"text": "Great", "business_id": "b"}', dataset)) == (1, 0, 0)
    assert len(set(Review.objects.values_list("key", flat=True))) == 2


def test_an_edit_replaces_its_review_and_a_reused_id_is_rejected(db):
    header = b"review_id,user_id,text\n"
    dataset = send(header + b"1,Ann,Cold soup\n2,Bo,Loud\n").dataset

    upload = send(header + b"1,Ann,Warm soup after all\n2,Cy,Dark\n3,Di,Loud\n", dataset)

    assert counts(upload) == (1, 0, 1)
    assert contents(dataset) == {"All reviews": ["Loud", "Loud", "Warm soup after all"]}


def test_a_file_that_release_0_1_0_read_as_one_venue_is_known_again(db):
    unmapped = dict.fromkeys(["venue_id", "venue_name", "user_id", "review_id", "date"], "")
    content = EXPORTS["apify maps csv"]
    dataset = datasets.import_dataset(file_name="a", content=content, options=ReadOptions(unmapped))
    Import.objects.update(chosen_columns={}, header=[])

    assert counts(send(content, dataset)) == (0, len(SAID), 0)
    assert state(dataset) == {"all": len(SAID)}


def test_an_answer_about_columns_is_remembered_for_the_next_file(db):
    content = b"Table Name,review\nx,a\nx,b\ny,c\n"
    dataset = send(content, columns={"venue_name": "Table Name"}).dataset

    assert counts(send(content + b"y,d\n", dataset)) == (1, 3, 0)


def test_a_file_with_no_venue_joins_the_only_one_or_the_one_that_is_named(may):
    single = send(b"place_id,place_name,text\np1,Inn,Fine\n").dataset
    content = b"text\nDamp\n"

    send(content, single)
    send(content, may, venue="inn")

    assert state(single) == {"p1": 2}
    assert state(may) == {"Inn": 3, "Pub": 1}
    assert imports.preview_file(content, ReadOptions(), may).asks_for == "venue_name"


def test_an_addition_changes_no_run_study_or_vote_and_ranks_again_for_owners(study):
    vote_for(study, "abababab")
    run, dataset = study.source.run, study.source.dataset
    create_owner_link(dataset.venues.earliest("pk"), scheme="chi2")

    def past():
        tables = RankedReview.objects.filter(ranking__run=run), Pair.objects, Vote.objects
        return [list(rows.values()) for rows in tables], load_reviews(dataset, run.last_import_id)[
            0
        ]

    before = past()
    venue = csv_rows(DEMO_FILE.read_bytes())[0]["venue_id"]
    upload = send(
        f"venue_id,venue_name,text\n{venue},Renamed,A fox\nnew,New,Hi\n".encode(), dataset
    )
    work()

    assert past() == before
    newest = latest_rankings(dataset)["chi2"]
    assert (newest.run.last_import, newest.run.settings) == (upload.result, run.settings)
    assert (newest.run.schemes, newest.rows.count()) == (["chi2"], 172)
    assert dataset.venues_up_to(run.last_import_id).count() == 10


def test_a_large_file_waits_for_a_worker_and_shuts_out_a_second(may, large):
    upload = send(JUNE, may)

    assert (upload.job.status, state(may)) == ("queued", {"Inn": 2, "Pub": 1})
    with pytest.raises(ConflictError, match="Another file"):
        send(JUNE, may)
    work()
    assert state(may) == {"Inn": 4, "Pub": 1, "Bar": 1}


@pytest.mark.once  # these are SQLite's settings
def test_an_import_leaves_the_connection_as_careful_as_it_was(transactional_db):
    assert counts(send(MAY)) == (3, 0, 0)
    with connection.cursor() as cursor:
        found = [cursor.execute(f"PRAGMA {n}").fetchone() for n in ("synchronous", "foreign_keys")]
    assert found == [(2,), (1,)]


def stop_after_reviews(monkeypatch, error, check=lambda: None):
    insert = import_rows.insert_rows

    def stop(model, *arguments, **options):
        insert(model, *arguments, **options)
        if model is Review:
            check()
            monkeypatch.setattr(import_rows, "insert_rows", insert)
            raise error

    monkeypatch.setattr(import_rows, "insert_rows", stop)


def test_an_addition_shows_nothing_until_it_is_whole_and_a_failed_one_leaves_nothing(
    may, monkeypatch
):
    seen = []
    stop_after_reviews(
        monkeypatch, OperationalError("disk is full"), lambda: seen.append(state(may))
    )

    upload = send(JUNE, may)

    assert (upload.job.status, seen) == ("failed", [{"Inn": 2, "Pub": 1}])
    assert [model.everything.count() for model in (Import, Venue, Review)] == [1, 2, 3]
    imports.cancel_upload(upload)
    assert may.files.count() == 1


def test_a_file_that_fails_in_the_background_leaves_only_its_message(db, large):
    upload = send(MAY + b'Inn,Cy,,"never closed\nInn,Di,,lost\n')
    work()

    upload.job.refresh_from_db()
    assert "Line 5 is not valid CSV" in upload.job.message
    assert sorted(stored_models()) == ["Job", "Upload"]
    Upload.objects.update(created_at=timezone.now() - timedelta(days=1))
    datasets.delete_abandoned_datasets()
    assert stored_models() == []


@pytest.mark.parametrize("adds", [False, True])
def test_an_import_whose_worker_was_killed_starts_again_cleanly(may, large, monkeypatch, adds):
    upload = send(JUNE, may if adds else None)
    stop_after_reviews(monkeypatch, SystemExit)
    with pytest.raises(SystemExit):
        work()

    Job.objects.update(heartbeat_at=timezone.now() - 2 * jobs.STALE_AFTER)
    jobs.recover_jobs()
    work()

    assert state(upload.dataset) == {"Inn": 4, "Pub": 1, "Bar": 1}
    assert Review.everything.count() == Review.objects.count()


def test_what_a_job_that_gave_up_left_is_swept_away(may, large, monkeypatch):
    send(JUNE, may)
    stop_after_reviews(monkeypatch, SystemExit)
    with pytest.raises(SystemExit):
        work()
    Job.objects.update(status=Job.Status.FAILED)
    Upload.objects.update(created_at=timezone.now() - timedelta(days=1))

    datasets.delete_abandoned_datasets()

    assert (Review.everything.count(), Venue.everything.count(), may.files.count()) == (3, 2, 1)


def test_only_old_previews_are_swept_away(may, large):
    for dataset in (None, may):
        imports.receive_upload(file_name="old.csv", content=JUNE, dataset=dataset)
    queued = send(JUNE)
    for model in (Upload, Dataset):
        model.objects.update(created_at=timezone.now() - timedelta(days=1))
    fresh = imports.receive_upload(file_name="fresh.csv", content=JUNE)

    datasets.delete_abandoned_datasets()

    assert list(Upload.objects.all()) == [fresh, queued]
    assert (Dataset.objects.count(), may.files.count()) == (3, 1)


def test_deleting_a_dataset_takes_its_additions_and_waiting_uploads(may, large):
    send(JUNE, may)
    work()
    send(JUNE, may)
    imports.receive_upload(file_name="july.csv", content=JUNE, dataset=may)

    datasets.delete_dataset(may)

    assert stored_models() == []


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        (
            "place,author,when,review",
            "Inn,Ann,a week ago,Soup\nInn,Bo,2 days ago,Good",
            "Inn,Cy,a day ago,Good\nInn,Ann,a month ago,Soup\nInn,Bo,a month ago,Good",
            (1, 2, 0),
        ),
        (
            "review_id,venue,text",
            "ChZDSUhNMG,Inn,Soup",
            "ChZDSUhNMG,Inn,Soup. Edit: ill",
            (0, 0, 0),
        ),
        (",venue,text", "0,Inn,Soup\n1,Inn,Tea", "0,Inn,New\n1,Inn,Soup\n2,Inn,Tea", (1, 2, 0)),
        ("venue,date,text", 'Inn,2024-01-02,"A\nb"', 'Inn,02.01.2024,"A\r\nb"', (0, 1, 0)),
    ],
)
def test_next_months_export_may_word_old_reviews_otherwise(db, header, first, second, expected):
    dataset = datasets.import_dataset(file_name="a.csv", content=f"{header}\n{first}\n".encode())

    assert counts(send(f"{header}\n{second}\n".encode(), dataset)) == expected

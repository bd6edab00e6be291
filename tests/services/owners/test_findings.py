from datetime import date

import pytest

from annotation.models import Job, JudgedOrder, JudgedReview, Overview, Review, StoredFinding
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.operations import jobs
from annotation.services.operations.claims import perform_job
from annotation.services.operations.queues import Task, length_of
from annotation.services.operations.schema import migrate, require_migrated
from annotation.services.owners import overviews, updating
from annotation.services.owners.findings import Span, Timeline, findings_of, load_venues
from annotation.services.owners.follow_up import keys_at
from annotation.services.owners.group import changes_between, open_changes
from annotation.services.owners.overviews import read_older_datasets, want_findings
from annotation.services.rankings.runs import start_run
from modeling.common.errors import InputError
from modeling.common.settings import RankSettings
from tests.support.steps import work
from tests.support.uploads import send, stored_models
from tests.support.venues import (
    CLOSING,
    LOUD,
    RIVAL,
    ROACH,
    VOMIT,
    add,
    file_of,
    loud_march,
    past,
    read_dataset,
)

OLD_INCIDENT = "deli", VOMIT, date(2023, 11, 2), 1
NEW_INCIDENT = "deli", ROACH, date(2024, 3, 2), 1


@pytest.fixture
def group(db):
    return read_dataset([OLD_INCIDENT, *past("deli"), *past("inn", 10)])


def found(dataset, key="deli", span=None):
    return findings_of(dataset.venues.get(key=key), span)


def texts(pks):
    return {review.text for review in Review.everything.filter(pk__in=pks)}


def of_kind(findings, kind):
    return [texts(one.reviews) for one in findings.findings if one.kind == kind]


def standing(dataset):
    rows = StoredFinding.standing(Timeline.of(dataset).last)
    return sorted(rows.values_list("venue__key", "kind"))


def test_a_large_venues_page_is_the_same_from_only_the_reviews_that_it_looks_at(db, monkeypatch):
    monkeypatch.setattr("modeling.changes.findings.MOST_EARLIER", 40)
    monkeypatch.setattr("annotation.services.owners.findings.MOST_EARLIER", 40)
    monkeypatch.setattr("annotation.services.owners.findings._SLOW_TO_LOAD", 40)
    undated = "deli", ROACH, "", 1
    dataset = read_dataset([OLD_INCIDENT, undated, *past("deli"), *loud_march("deli")])
    venue = dataset.venues.get()
    whole = load_venues(Timeline.of(dataset), [venue.pk])[venue.pk]
    march = Span(date(2024, 3, 1))

    for span in (march, Span(date(2024, 2, 1), date(2024, 2, 10)), Span(date(2030, 1, 1))):
        assert findings_of(venue, span) == whole.findings(span)
    assert findings_of(venue, Span()) == findings_of(venue).whole == whole.findings(Span())
    assert "of the 40 before" in findings_of(venue, march).findings[0].summary
    timeline = Timeline.of(dataset)
    [(_, loaded, changes)] = changes_between(timeline, timeline.reports(), march.since, None)
    assert loaded < len(whole.rows)
    expected = whole.findings(march).findings
    assert [one.row.summary for one in changes] == [one.summary for one in expected]


def test_a_page_opens_on_the_latest_month_and_any_other_can_be_asked_for(group):
    usual, autumn = found(group), found(group, span=Span(date(2023, 10, 1), date(2023, 11, 30)))

    assert (usual.span, usual.review_count) == (Span(date(2024, 2, 1), date(2024, 2, 29)), 10)
    assert (usual.findings, usual.incident_count) == ([], 1)
    assert of_kind(autumn, "incident") == [{VOMIT}]


def test_an_addition_is_what_is_new_and_only_its_venues_are_looked_at_again(group, monkeypatch):
    untouched, read = found(group, "inn"), []
    read_records = updating.read_records
    monkeypatch.setattr(
        updating, "read_records", lambda some, *rest: read.extend(some) or read_records(some, *rest)
    )

    add(group, [NEW_INCIDENT, *loud_march("deli"), ("deli", CLOSING, date(2024, 3, 9), 3)])

    now = found(group)
    assert (now.span, now.review_count, len(read)) == (Span(new=True), 8, 8)
    assert of_kind(now, "incident") == [{ROACH}]
    (theme,) = of_kind(now, "theme")
    assert len(theme & set(LOUD)) >= 5
    assert CLOSING in texts(now.unexpected)
    assert not texts(now.unexpected) & theme
    assert found(group, "inn") == untouched


def test_a_theme_is_found_across_weekly_files_and_stays_open_after_them(group):
    for week in range(3):
        add(group, loud_march("deli")[2 * week : 2 * week + 2], prefix=f"week{week}-")
    assert len(of_kind(found(group), "theme")) == standing(group).count(("deli", "theme")) == 1

    add(group, [("deli", "Good soup.", date(2024, 9, 1), 5)])

    assert of_kind(found(group), "theme") == []
    assert ("deli", "theme") in standing(group)


def test_without_dates_the_latest_file_is_compared_with_the_earlier_ones(db):
    dataset = read_dataset(past("deli"), dated=False)
    assert (found(dataset).span, found(dataset).has_past) == (Span(), False)

    add(dataset, loud_march("deli"), dated=False)

    assert len(of_kind(found(dataset), "theme")) == 1


def test_what_earlier_reviews_said_is_not_unexpected_again(group):
    first = add(group, [("deli", RIVAL, date(2024, 3, 1), 3)])
    second = add(
        group,
        [("deli", RIVAL.replace("I prefer", "We prefer"), date(2024, 4, 1), 3)],
        prefix="again",
    )

    once, twice = (JudgedReview.objects.get(source=source) for source in (first, second))
    assert (once.notable, twice.notable) == (True, False)


def test_undoing_brings_back_the_earlier_findings_before_any_worker_has_run(group):
    before = found(group), standing(group)
    addition = add(group, [NEW_INCIDENT, *loud_march("deli")])

    undo_import(addition)

    assert (found(group), standing(group)) == before
    work()
    assert (found(group), standing(group)) == before
    assert JudgedReview.objects.count() == 71


def test_undoing_works_on_a_dataset_that_was_first_read_after_the_addition(db):
    dataset = import_dataset(file_name="a.csv", content=file_of([OLD_INCIDENT, *past("deli", 5)]))
    edit = send(file_of([("deli", "All was well after all.", date(2024, 3, 2), 5)]), dataset).result
    want_findings(dataset)
    work()
    assert (edit.edited_count, found(dataset).incident_count) == (1, 0)

    undo_import(edit)
    work()

    assert (found(dataset).incident_count, found(dataset).total_count) == (1, 6)


def test_an_edit_replaces_what_its_review_said(group):
    add(group, [("deli", ROACH, date(2024, 3, 2), 1)], prefix="r")

    assert of_kind(found(group, span=Span()), "incident") == [{ROACH}]
    assert found(group).total_count == 61


def test_a_merge_moves_findings_and_what_was_new_stays_new(group):
    add(group, [("deli2", *row[1:]) for row in (NEW_INCIDENT, *loud_march("deli"))])
    deli, twin = (group.venues.get(key=key) for key in ("deli", "deli2"))
    before = standing(group)

    merge = merge_venues(group, [(twin, deli)])
    work()

    assert (found(group).span, found(group).review_count) == (Span(new=True), 7)
    assert {("deli", "incident"), ("deli", "theme")} <= set(standing(group))
    assert {venue for venue, _ in standing(group)} == {"deli"}
    undo_import(merge)
    work()
    assert standing(group) == before


def test_an_attempt_that_dies_keeps_what_it_read_and_pages_show_it(group, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(updating, "_report", lambda *_: 1 / 0)
        add(group, [NEW_INCIDENT])
    assert Overview.objects.get().job.status == Job.Status.FAILED
    early = found(group)

    want_findings(group)
    work()

    assert of_kind(early, "incident") == [{ROACH}]
    assert (found(group), JudgedReview.objects.count()) == (early, group.review_count)


def test_a_small_addition_takes_the_short_queue_and_a_large_first_read_the_long(group, monkeypatch):
    monkeypatch.setattr("annotation.services.operations.queues._SHORT_READ_REVIEWS", 10)
    send(file_of([NEW_INCIDENT], prefix="n"), group)
    other = import_dataset(file_name="b.csv", content=file_of(past("bar", 11)))
    want_findings(other)

    queued = [overview.job for overview in Overview.objects.order_by("pk")]
    assert list(map(length_of, queued)) == ["short", "long"]


def test_a_run_is_sent_to_a_worker_once_a_small_additions_findings_are_done(
    group, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr(jobs, "send_message", lambda task, *_: sent.append(task))
    send(file_of([NEW_INCIDENT], prefix="n"), group)
    with django_capture_on_commit_callbacks(execute=True):
        start_run(group, settings=RankSettings(), schemes=["random"])
    assert Task.TRAIN not in sent

    perform_job(Overview.objects.get().job_id, updating.update_findings)
    assert sent.count(Task.TRAIN) == 1

    with django_capture_on_commit_callbacks(execute=True):
        start_run(group, settings=RankSettings(), schemes=["random"])
    assert sent.count(Task.TRAIN) == 2


def test_older_datasets_are_read_one_at_a_time(db):
    datasets = [import_dataset(file_name="a.csv", content=file_of(past("deli", 3))) for _ in "ab"]
    Overview.objects.bulk_create(Overview(dataset=one) for one in datasets)

    for done in (1, 2, 2):
        read_older_datasets()
        read_older_datasets()
        work()
        assert sum(found(one) is not None for one in datasets) == done


def test_deleting_a_dataset_leaves_nothing(group):
    add(group, [NEW_INCIDENT])

    delete_dataset(group)

    assert stored_models() == []


def test_records_of_another_format_are_made_again_and_never_misread(db, monkeypatch):
    dataset = read_dataset([OLD_INCIDENT])
    before = found(dataset)
    JudgedReview.objects.update(record=b"of an earlier release")
    monkeypatch.setattr(overviews, "RECORD_FORMAT", overviews.RECORD_FORMAT + 1)
    with pytest.raises(InputError, match="samr migrate"):
        require_migrated()

    migrate()
    assert found(dataset) is None
    assert not JudgedOrder.objects.exists()
    read_older_datasets()
    work()
    migrate()

    require_migrated()
    assert found(dataset) == before
    assert found(dataset, span=Span()).findings == before.findings


def test_a_merge_keeps_open_what_had_got_worse_and_its_undo_gives_it_back(db):
    dataset = read_dataset(
        [*past("deli"), *loud_march("deli"), *past("bar", 1), ("inn", RIVAL, date(2025, 1, 1), 3)]
    )
    deli, bar, inn = (dataset.venues.get(key=key) for key in ("deli", "bar", "inn"))

    def still_open():
        work()
        own = open_changes(Timeline.of(dataset))
        return {
            venue: sorted(StoredFinding.objects.get(pk=pk).kind for pk in own[venue])
            for venue in own
        }

    before = still_open()
    assert "theme" in before[deli.pk]
    first, second = (merge_venues(dataset, [pair]) for pair in ((deli, bar), (bar, inn)))
    assert still_open() == {inn.pk: before[deli.pk]}
    theme = StoredFinding.objects.get(venue=inn, kind="theme")
    assert keys_at(inn, "pk", theme.content["reviews"]) == set(theme.review_keys)
    undo_import(second)
    assert "theme" in still_open()[bar.pk]
    undo_import(first)
    assert still_open() == before

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation import tasks
from annotation.models import Job, RankedReview, Ranking, StoredFile
from annotation.services.errors import ConflictError
from annotation.services.operations import claims, jobs, queues
from annotation.services.operations.files import store_file
from annotation.services.operations.queues import Task
from annotation.services.rankings import training
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from tests.support.steps import work

LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(jobs, "_send", lambda job: ids.append(job.pk))
    return ids


def when_reporting(monkeypatch, words, action):
    """Do something once, in the middle of a job."""
    report, pending = claims.Claim.report, [action]

    def interrupted(claim, progress, message):
        if words in message and pending:
            pending.pop()()
        report(claim, progress, message)

    monkeypatch.setattr(claims.Claim, "report", interrupted)


def assert_nothing_kept(run):
    assert not Ranking.objects.exists()
    assert not RankedReview.objects.exists()
    assert not run.topic_set.exists()
    assert StoredFile.objects.count() == 1  # the upload


def test_progress_rises_and_names_each_round(queued_run, monkeypatch):
    reports = []
    monkeypatch.setattr(claims.Claim, "report", lambda _, *report: reports.append(report))

    work()

    assert [share for share, _ in reports] == sorted(share for share, _ in reports)
    assert sum("Fitting SAMR: round" in message for _, message in reports) == 25


def test_a_message_for_another_kind_of_job_does_nothing(queued_run):
    tasks.TASKS["samr.clean_up"](queued_run.job_id)

    assert Job.objects.get().status == "queued"


def test_a_second_delivery_does_nothing(run):
    tasks.TASKS["samr.train"](run.job_id)

    assert Job.objects.get().attempts == 1
    assert RankedReview.objects.count() == 170 * 6


@pytest.mark.parametrize("moment", ["round 3 of", "Saving the TF-IDF", "Saving the model"])
def test_a_run_cancelled_midway_keeps_nothing(queued_run, monkeypatch, moment):
    when_reporting(monkeypatch, moment, lambda: jobs.cancel_job(queued_run.job))

    work()

    assert Job.objects.get().status == "cancelled"
    assert_nothing_kept(queued_run)


def test_a_finished_run_cannot_be_cancelled(run):
    with pytest.raises(ConflictError, match="already finished"):
        jobs.cancel_job(run.job)


def test_an_unexpected_error_fails_the_run_visibly_and_keeps_nothing(queued_run, monkeypatch):
    monkeypatch.setattr(training, "to_npz", lambda *_: 1 / 0)

    work()

    assert Job.objects.get().status == "failed"
    assert "ZeroDivisionError" in Job.objects.get().message
    assert_nothing_kept(queued_run)


def test_a_run_in_which_no_scheme_works_fails_with_the_reason(dataset):
    start_run(dataset, settings=RankSettings(min_count=1000), schemes=["chi2"])

    work()

    assert Job.objects.get().status == "failed"
    assert "too little vocabulary" in Job.objects.get().message


def test_a_killed_attempt_shows_nothing_and_is_done_again_once(queued_run, monkeypatch, sent):
    def die():
        raise SystemExit

    when_reporting(monkeypatch, "Saving the TF-IDF", die)
    with pytest.raises(SystemExit):
        work()
    assert RankedReview.objects.exists()
    assert not queued_run.published_rankings.exists()

    jobs.recover_jobs()
    assert sent == []  # its heartbeat is still fresh
    Job.objects.update(heartbeat_at=LONG_AGO)
    jobs.recover_jobs()
    work()

    assert sent == [queued_run.job_id]
    assert (Job.objects.get().status, Job.objects.get().attempts) == ("finished", 2)
    assert RankedReview.objects.count() == 170 * 6


def test_a_worker_thought_dead_cannot_touch_its_successors_work(queued_run, monkeypatch, sent):
    def take_over():
        Job.objects.update(heartbeat_at=LONG_AGO)
        jobs.recover_jobs()
        work()

    when_reporting(monkeypatch, "Saving the TF-IDF", take_over)

    work()

    assert queued_run.published_rankings.count() == Ranking.objects.count() == 6
    assert RankedReview.objects.count() == 170 * 6


def test_a_job_that_keeps_killing_workers_fails(queued_run, sent):
    Job.objects.update(status="running", attempts=jobs.MAX_ATTEMPTS, heartbeat_at=LONG_AGO)

    jobs.recover_jobs()

    assert (Job.objects.get().status, sent) == ("failed", [])


def test_a_lost_message_is_sent_again_but_not_on_every_look(queued_run, sent):
    Job.objects.update(sent_at=LONG_AGO)

    jobs.recover_jobs()
    jobs.recover_jobs()

    assert sent == [queued_run.job_id]


def test_a_clean_shutdown_hands_the_job_back_without_counting_it(queued_run, monkeypatch):
    when_reporting(monkeypatch, "round 3 of", claims.release_claims)

    work()

    assert (Job.objects.get().status, Job.objects.get().attempts) == ("queued", 0)


def test_a_failed_job_is_tried_again_once_and_finishes_whole(queued_run, monkeypatch, sent):
    with monkeypatch.context() as broken:
        broken.setattr(training, "to_npz", lambda *_: 1 / 0)
        work()

    jobs.retry_job(queued_run.job)
    with pytest.raises(ConflictError, match="this one is queued"):
        jobs.retry_job(queued_run.job)
    work()

    assert sent == [queued_run.job_id]
    assert (Job.objects.get().status, Job.objects.get().attempts) == ("finished", 1)
    assert RankedReview.objects.count() == 170 * 6


@pytest.mark.parametrize(
    ("reviews", "settings", "schemes", "length"),
    [
        (5000, {}, ["samr-vt", "surprise"], "short"),
        (5001, {}, ["samr-vt"], "long"),
        (3000, {"rounds": 500}, ["samr-vt"], "long"),
    ],
)
def test_a_run_is_short_or_long_by_its_size(dataset, reviews, settings, schemes, length):
    dataset.review_count = reviews
    dataset.save()

    run = start_run(dataset, settings=RankSettings(**settings), schemes=schemes)

    assert queues.length_of(run.job) == length


@pytest.mark.parametrize(("megabytes", "length"), [(10, "short"), (11, "long")])
def test_an_import_is_short_or_long_by_its_file(dataset, megabytes, length):
    file = store_file(dataset, "more.csv", bytes(megabytes * 2**20))
    upload = dataset.uploads.create(file=file, job=jobs.queue_job(Task.IMPORT))

    assert queues.length_of(upload.job) == length

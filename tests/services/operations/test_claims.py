import threading

import pytest

from annotation.models import Job
from annotation.services.operations import claims
from annotation.services.operations.claims import ClaimLostError, perform_job
from annotation.services.operations.jobs import cancel_job
from annotation.services.operations.queues import Task


def test_a_large_job_waits_its_turn_and_can_be_cancelled_meanwhile(db, monkeypatch):
    monkeypatch.setattr(claims, "PULSE_SECONDS", 0.01)
    job, ended = Job.objects.create(), []

    def work(claim):
        with claims.taking_turns(claim):
            cancel_job(job)
            with pytest.raises(ClaimLostError), claims.taking_turns(claim):
                ended.append("out of turn")
        with claims.taking_turns(claim):
            ended.append("in turn")

    perform_job(job.pk, work)

    assert ended == ["in turn"]


@pytest.mark.parametrize(("step", "status"), [(0, "failed"), (0.001, "running")])
def test_a_job_is_hung_once_it_gets_no_further(transactional_db, settings, step, status):
    settings.SAMR_JOB_TIMEOUT = 0.5
    job, over = Job.objects.create(task=Task.TRAIN), threading.Event()

    def work(claim):
        for turn in range(30):
            claim.report(turn * step, "Downloading")
            over.wait(0.02)
        claims.fail_hung_jobs()

    claims.perform_job(job.pk, work)

    job.refresh_from_db()
    assert job.status == status
    assert ("no further than “Downloading”" in job.message) == (status == "failed")

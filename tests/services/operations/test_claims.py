import pytest

from annotation.models import Job
from annotation.services.operations import claims
from annotation.services.operations.claims import ClaimLostError, perform_job
from annotation.services.operations.jobs import cancel_job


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

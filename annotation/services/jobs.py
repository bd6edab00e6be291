"""Queueing, cancelling and recovering jobs.

Brokers lose and repeat messages, so each change is a conditional update of the job's row.
"""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models import Job
from annotation.services.errors import ConflictError

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
STALE_AFTER = timedelta(seconds=45)  # without a heartbeat
RESEND_AFTER = timedelta(seconds=30)  # without a claim
REQUEUED = {
    "status": Job.Status.QUEUED,
    "claim": None,
    "sent_at": None,
    "progress": 0,
    "message": "Interrupted; waiting for a worker to start again",
}


def queue_job(task: Job.Task) -> Job:
    """Call inside the transaction that creates the job's subject."""
    job = Job.objects.create(task=task, sent_at=timezone.now())
    transaction.on_commit(lambda: _send(job))
    return job


def _send(job: Job) -> None:
    from samr_platform.celery import app

    try:
        app.send_task(job.task, args=[job.pk])
    except Exception as error:  # whatever the broker's fault, the row is safe and is sent again
        logger.warning("Could not reach the broker for job %s: %s", job.pk, error)


def cancel_job(job: Job) -> None:
    cancelled = Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(
        status=Job.Status.CANCELLED, message="Cancelled", ended_at=timezone.now()
    )
    job.refresh_from_db()
    if not cancelled and job.status != Job.Status.CANCELLED:
        raise ConflictError(f"It has already {job.status}, so it cannot be cancelled.")


def recover_jobs() -> None:
    """Send again the jobs whose worker died or whose message was lost."""
    now = timezone.now()
    stale = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=now - STALE_AFTER)
    if stale.exists():
        stale.filter(attempts__gte=MAX_ATTEMPTS).update(
            status=Job.Status.FAILED,
            message=f"The worker stopped {MAX_ATTEMPTS} times on this job. It may lack memory.",
            ended_at=now,
        )
        stale.update(**REQUEUED)

    overdue = Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER)
    waiting = Job.objects.filter(overdue, status=Job.Status.QUEUED)
    for job in list(waiting):
        if waiting.filter(pk=job.pk).update(sent_at=now):
            _send(job)

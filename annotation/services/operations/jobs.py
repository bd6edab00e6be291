"""Queueing, cancelling, retrying and recovering jobs.

Brokers lose and repeat messages, so each change is a conditional update of the job's row.
"""

import logging
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Job
from annotation.services.errors import ConflictError
from annotation.services.operations.queues import Task, gives_way_to_findings, length_of, queue_name

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
STALE_AFTER = timedelta(seconds=settings.SAMR_WORKER_TIMEOUT)  # without a heartbeat
RESEND_AFTER = STALE_AFTER * 2 / 3  # without a claim
PULSE_SECONDS = settings.SAMR_WORKER_TIMEOUT / 9  # between heartbeats, and between recoveries
REQUEUED: dict[str, object] = {
    "status": Job.Status.QUEUED,
    "claim": None,
    "sent_at": None,
    "progress": 0,
    "message": "Interrupted; waiting for a worker to start again",
}


def queue_job(task: Task) -> Job:
    """Call inside the transaction that creates the job's subject."""
    job = Job.objects.create(task=task, sent_at=timezone.now())
    transaction.on_commit(lambda: _send_unless_held(job))
    return job


def _send_unless_held(job: Job) -> None:
    if not gives_way_to_findings(job):
        _send(job)


def send_held_jobs(dataset_id: int) -> None:
    """Those that gave way to its findings. If these fail, recovery sends them."""
    own = Q(run__dataset=dataset_id) | Q(item_run__dataset=dataset_id)
    for job in Job.objects.filter(own, status=Job.Status.QUEUED).order_by("pk"):
        _send(job)


def _send(job: Job) -> None:
    send_message(job.task, job.pk, length_of(job))


def send_message(task: str, job_id: int, length: str) -> None:
    from samr_platform.celery import app

    queue = queue_name(length)
    try:
        # It expires once its successor is sent, so copies do not pile up in a long queue.
        app.send_task(task, args=[job_id], queue=queue, expires=STALE_AFTER.total_seconds())
    except Exception as error:  # whatever the broker's fault, the row is safe and is sent again
        logger.warning("Could not reach the broker for job %s: %s", job_id, error)


def is_of_kind(job_id: int, task: Task) -> bool:
    """A message can outlive its job, whose id a restore has given to another."""
    return Job.objects.filter(pk=job_id, task=task).exists()


def cancel_job(job: Job) -> None:
    cancelled = Job.objects.filter(pk=job.pk, status__in=Job.ACTIVE).update(
        status=Job.Status.CANCELLED, message="Cancelled", ended_at=timezone.now()
    )
    job.refresh_from_db()
    if not cancelled and job.status != Job.Status.CANCELLED:
        raise ConflictError(f"It has already {job.status}, so it cannot be cancelled.")


def retry_job(job: Job) -> None:
    """Start a failed job afresh. Its work first removes what an earlier attempt left."""
    if not start_again(Job.objects.filter(pk=job.pk, status=Job.Status.FAILED)):
        job.refresh_from_db()
        raise ConflictError(f"Only a failed job can be tried again, and this one is {job.status}.")
    job.refresh_from_db()


def start_again(ended: QuerySet[Job]) -> int:
    """Returns how many were queued. Of two racing requests, one gets each job."""
    afresh = REQUEUED | {"attempts": 0, "message": "Waiting for a worker", "ended_at": None}
    return _send_each(ended, afresh)


def _send_each(jobs: QuerySet[Job], changes: dict[str, object]) -> int:
    count = 0
    for job in list(jobs.order_by("pk")):
        if jobs.filter(pk=job.pk).update(**changes | {"sent_at": timezone.now()}):
            _send(job)
            count += 1
    return count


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
        if count := stale.update(**REQUEUED):
            logger.warning("Jobs queued again because their worker fell silent: %s", count)

    overdue = Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER)
    _send_each(Job.objects.filter(overdue, status=Job.Status.QUEUED), {})

"""A worker's hold on a job: only the attempt with the current claim may write results."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.models import Job
from annotation.services.operations.faults import describe_fault
from annotation.services.operations.jobs import PULSE_SECONDS, REQUEUED, STALE_AFTER
from modeling.common.errors import InputError
from modeling.common.memory import give_back_memory
from modeling.common.progress import Progress

logger = logging.getLogger(__name__)

_REPORT_SECONDS = 0.2
_held: set["Claim"] = set()


class ClaimLostError(Exception):
    """The job was cancelled, deleted or given to another worker."""


@dataclass(eq=False)
class Claim:
    job_id: int
    token: uuid.UUID = field(default_factory=uuid.uuid4)
    # A heartbeat shows only that the process lives. These show that the work does.
    reached: tuple[float, str] = (0, "Starting")
    advanced_at: float = field(default_factory=time.monotonic)

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job_id, claim=self.token, status=Job.Status.RUNNING)

    def _update(self, **changes: object) -> None:
        if not self.row.update(heartbeat_at=timezone.now(), **changes):
            raise ClaimLostError

    def report(self, progress: float, message: str) -> None:
        self._update(progress=progress, message=message)
        if (progress, message) != self.reached:
            self.reached, self.advanced_at = (progress, message), time.monotonic()

    def reporter(self, start: float, end: float) -> Progress:
        """For a stage that reports its own share, and fills this part of the progress bar."""
        last = "", 0.0

        def report(message: str, share: float) -> None:
            nonlocal last
            # Some stages report for every venue, and each report is a commit.
            if message != last[0] or time.monotonic() > last[1] + _REPORT_SECONDS:
                self.report(start + (end - start) * share, message)
                last = message, time.monotonic()

        return report

    @contextmanager
    def batch(self) -> Iterator[None]:
        """A transaction for hidden rows, which runs only while the claim holds."""
        with transaction.atomic():
            self._update()
            yield
        self.advanced_at = time.monotonic()

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The one transaction that publishes the results and marks the job finished."""
        with self.batch():
            yield
            self._update(
                status=Job.Status.FINISHED, progress=1, message="Finished", ended_at=timezone.now()
            )

    def fail(self, message: str) -> None:
        """What stopped the job may stop this write too, so it is tried until the claim lapses."""
        deadline = timezone.now() + STALE_AFTER
        while timezone.now() < deadline:
            try:
                self.row.update(status=Job.Status.FAILED, message=message, ended_at=timezone.now())
                return
            except DatabaseError:
                connection.close()
                time.sleep(PULSE_SECONDS)


def perform_job(job_id: int, work: Callable[[Claim], None]) -> None:
    """Do a queued job. A second delivery of its message finds it taken, and does nothing."""
    claim, now = Claim(job_id), timezone.now()
    taken = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED).update(
        status=Job.Status.RUNNING,
        message="Starting",
        claim=claim.token,
        attempts=F("attempts") + 1,
        started_at=now,
        heartbeat_at=now,
    )
    if not taken:
        return
    logger.info("Job %s started: %s", job_id, getattr(work, "__name__", ""))
    try:
        with _heartbeat(claim):
            work(claim)
    except ClaimLostError:
        logger.info("Job %s was cancelled or given to another worker", job_id)
    except InputError as error:
        logger.info("Job %s refused its input", job_id)  # the reason may quote a review
        claim.fail(str(error))
    except Exception as error:
        logger.exception("Job %s failed", job_id)
        unexpected = f"Unexpected error ({type(error).__name__}). The server's log has the details."
        claim.fail(describe_fault(error) or unexpected)
    else:
        logger.info("Job %s finished in %.1f s", job_id, (timezone.now() - now).total_seconds())


def fail_hung_jobs() -> bool:
    """Whether this process had any. Their threads cannot be stopped, so it must then restart."""
    limit = settings.SAMR_JOB_TIMEOUT
    hung = [claim for claim in list(_held) if time.monotonic() > claim.advanced_at + limit]
    for claim in hung:
        logger.error("Job %s got no further for %s s, and is stopped", claim.job_id, limit)
        _held.discard(claim)
        claim.fail(
            f"It got no further than “{claim.reached[1]}” in {limit:,} seconds, and was stopped. "
            "If this machine is only slow, raise SAMR_JOB_TIMEOUT and try again."
        )
    return bool(hung)


def release_claims() -> None:
    """On a clean shutdown, hand this process's jobs back without counting the attempt."""
    for claim in list(_held):
        claim.row.update(attempts=F("attempts") - 1, **REQUEUED)


@contextmanager
def _heartbeat(claim: Claim) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        while not done.wait(PULSE_SECONDS):
            try:
                claim.row.update(heartbeat_at=timezone.now())
            except DatabaseError as error:
                logger.warning("Missed a heartbeat of job %s: %s", claim.job_id, error)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    _held.add(claim)
    try:
        yield
    finally:
        _held.discard(claim)
        done.set()


_large_job = threading.Lock()


@contextmanager
def taking_turns(claim: Claim) -> Iterator[None]:
    """For a job that holds a large corpus. A worker does one such at a time."""
    while not _large_job.acquire(timeout=PULSE_SECONDS):
        with claim.batch():  # notices a cancellation, and shows that the job has not hung
            claim.report(0, "Waiting for another large job to finish")
    try:
        yield
    finally:
        give_back_memory()
        _large_job.release()

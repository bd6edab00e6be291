"""Keeps one job's memory from coming on top of another's."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import PULSE_SECONDS
from modeling.common.memory import give_back_memory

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

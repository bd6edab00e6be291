"""Celery tasks, and the housekeeping that a worker does between them."""

import ctypes
import logging
import platform
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import shared_task, signals
from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from annotation.models import Job
from annotation.services.datasets import datasets
from annotation.services.operations import claims, jobs
from annotation.services.operations.faults import describe_fault
from annotation.services.rankings import readings
from samr_platform import broker

logger = logging.getLogger(__name__)

_WORK = {
    Job.Task.IMPORT: "datasets.datasets.imports.run_import",
    Job.Task.TRAIN: "rankings.training.train",
    Job.Task.CHOOSE_PAIRS: "rankings.pairing.choose_study_pairs",
    Job.Task.RUN_TRIAL: "rankings.evaluations.run_trial",
    Job.Task.RANK_ITEMS: "rankings.item_runs.rank_dataset_items",
    Job.Task.READ_OPINIONS: "rankings.opinion_runs.read_dataset_opinions",
    Job.Task.CLEAN_UP: "datasets.datasets.clean_up",
    Job.Task.LEARN: "rankings.learning.learn_scheme",
}


def _give_back_memory() -> None:
    """glibc keeps what a thread has freed, so the next job, on another, would come on top of it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _task(name: str, work: str) -> Callable[[int], None]:
    @shared_task(name=name)
    def perform(job_id: int) -> None:
        claims.perform_job(job_id, import_string(f"annotation.services.{work}"))
        _give_back_memory()

    return perform


TASKS = {task.value: _task(task.value, work) for task, work in _WORK.items()}


@shared_task(name=readings.HELP_TO_READ)
def help_to_read(job_id: int) -> None:
    readings.take_shares(job_id)
    _give_back_memory()


def keep_doing(chore: Callable[[], None]) -> None:
    """On a thread of its own, so that neither a slow chore nor a failing one holds up another."""
    threading.Thread(target=_repeat, args=[chore], daemon=True).start()


def _repeat(chore: Callable[[], None]) -> None:
    while True:
        try:
            chore()
        except Exception as error:
            fault = describe_fault(error)
            logger.error("Housekeeping will be tried again. %s", fault or "", exc_info=not fault)
        finally:
            connection.close()
        time.sleep(jobs.PULSE_SECONDS)


@signals.worker_ready.connect
def start_housekeeping(**_: object) -> None:
    keep_doing(jobs.recover_jobs)
    keep_doing(datasets.delete_abandoned_datasets)
    if settings.SAMR_BROKER_FILE:
        keep_doing(partial(broker.purge, settings.SAMR_BROKER_FILE))

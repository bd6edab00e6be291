"""Celery tasks, and the housekeeping that a worker does between them."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from celery import shared_task, signals
from django.conf import settings
from django.db import connection

from annotation.services.datasets import datasets, search
from annotation.services.operations import claims, jobs
from annotation.services.operations.faults import describe_fault
from annotation.services.operations.queues import Task
from annotation.services.owners import digests, overviews
from annotation.services.rankings import readings, runs
from annotation.services.studies import own_files
from modeling.common.memory import give_back_memory
from samr_platform import broker

logger = logging.getLogger(__name__)


def _celery_task(task: Task) -> Callable[[int], None]:
    @shared_task(name=task.value)
    def perform(job_id: int) -> None:
        if jobs.is_of_kind(job_id, task):
            claims.perform_job(job_id, task.work)
            give_back_memory()

    return perform


TASKS = {task.value: _celery_task(task) for task in Task}


@shared_task(name=readings.HELP_TO_READ)
def help_to_read(job_id: int) -> None:
    readings.take_shares(job_id)
    give_back_memory()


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
    keep_doing(own_files.remove_abandoned_studies)
    keep_doing(search.index_waiting_reviews)
    keep_doing(overviews.read_older_datasets)
    keep_doing(runs.index_older_run)
    keep_doing(digests.settle_digests)
    if settings.SAMR_BROKER_FILE:
        keep_doing(partial(broker.purge, settings.SAMR_BROKER_FILE))

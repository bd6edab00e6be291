"""Celery tasks, and the housekeeping that a worker does between them."""

import logging
import threading
import time

from celery import shared_task, signals
from django.db import connection

from annotation.models import Job
from annotation.services import claims, datasets, evaluations, item_runs, jobs, studies, training

logger = logging.getLogger(__name__)

_HOUSEKEEPING_SECONDS = 5


@shared_task(name=Job.Task.TRAIN.value)
def train(job_id: int) -> None:
    claims.perform_job(job_id, training.train)


@shared_task(name=Job.Task.CHOOSE_PAIRS.value)
def choose_pairs(job_id: int) -> None:
    claims.perform_job(job_id, studies.choose_study_pairs)


@shared_task(name=Job.Task.RUN_TRIAL.value)
def run_trial(job_id: int) -> None:
    claims.perform_job(job_id, evaluations.run_trial)


@shared_task(name=Job.Task.RANK_ITEMS.value)
def rank_items(job_id: int) -> None:
    claims.perform_job(job_id, item_runs.rank_dataset_items)


def _keep_house() -> None:
    while True:
        try:
            jobs.recover_jobs()
            datasets.delete_abandoned_datasets()
        except Exception:
            logger.exception("Housekeeping failed, and will be tried again")
        finally:
            connection.close()
        time.sleep(_HOUSEKEEPING_SECONDS)


@signals.worker_ready.connect
def start_housekeeping(**_: object) -> None:
    threading.Thread(target=_keep_house, daemon=True).start()

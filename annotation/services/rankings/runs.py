"""What an admin does with runs. The worker's side is in training.py."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from annotation.models import Dataset, Run, Topic
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.disagreement import store_correlations
from annotation.services.rankings.orders import RunOrders
from annotation.services.rankings.ranking_work import work_fields
from annotation.services.rankings.schemes import schemes_of, usual_schemes
from modeling.common.settings import RankSettings


@transaction.atomic
def start_run(
    dataset: Dataset, *, settings: RankSettings, schemes: Sequence[str] | None = None
) -> Run:
    if schemes is None:
        schemes = usual_schemes(schemes_of(dataset))
    fields = work_fields(dataset, schemes, settings)
    return Run.objects.create(job=queue_job(Task.TRAIN), **fields)


def index_older_run() -> None:
    """One from before orders and correlations were kept, so that no page has to wait for them."""
    older = Run.visible().filter(rankings__published=True, rankings__order=None)
    if run := older.first():
        orders, venues, scores = RunOrders(run), np.zeros(0, np.int64), {}
        for ranking in run.published_rankings:
            keys, own = orders.store_from_rows(ranking)
            by_review = np.argsort(keys[:, 1])
            venues, scores[ranking.scheme] = keys[by_review, 0], own[by_review]
        store_correlations(run, venues, scores)


def latest_run_with(dataset: Dataset, scheme: str) -> Run | None:
    return next(
        (run for run in Run.visible().filter(dataset=dataset) if scheme in run.schemes), None
    )


def name_topic(topic: Topic, name: str) -> None:
    topic.name = name
    topic.save(update_fields=["name"])

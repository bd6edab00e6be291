"""Listing every opinion in a dataset's reviews."""

from django.db import transaction

from annotation.models import Dataset, Opinion, OpinionRun
from annotation.services.datasets.menus import menus_of
from annotation.services.operations.bulk import delete_rows, insert_rows
from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.ranking_work import load_reviews
from annotation.services.rankings.readings import reader_of
from modeling.items.opinions import OPINION_COLUMNS, OpinionRows


def start_opinion_run(dataset: Dataset) -> OpinionRun:
    with transaction.atomic():
        return dataset.opinion_runs.create(
            last_import=dataset.imports.latest("pk"), job=queue_job(Task.READ_OPINIONS)
        )


def read_dataset_opinions(claim: Claim) -> None:
    with claim.batch():
        run = OpinionRun.objects.select_related("dataset").get(job=claim.job_id)
    delete_rows(run.rows.all())  # left by an attempt that was killed
    reviews, keys = load_reviews(run.dataset, run.last_import_id)
    rows = OpinionRows(
        reviews, menus_of(run.dataset), reader_of(run.dataset_id), claim.reporter(0, 1)
    )
    keys_of = {review.review_id: own for review, own in zip(reviews, keys.tolist(), strict=True)}
    stored = ((run.pk, *keys_of[review], *rest) for _, review, *rest in rows)
    insert_rows(Opinion, ["opinion_run_id", *OPINION_COLUMNS], stored, batch=claim.batch)
    run.opinion_count, run.unread_count = rows.count, rows.unread
    with claim.finishing():
        run.save()

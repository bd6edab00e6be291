"""Short and long jobs have a queue and a worker each, so a short one never waits behind a long."""

from django.conf import settings
from django.db.models import Count

from annotation.models import ItemRun, Job, OpinionRun, Run
from modeling.common.errors import InputError
from modeling.common.settings import RankSettings
from modeling.schemes import SLOW_SCHEMES

SHORT, LONG = LENGTHS = ("short", "long")

# Each is a few seconds' work.
_SHORT_RUN_REVIEWS = 5000  # with the default topics and rounds
_SHORT_ENCODED_REVIEWS = 500  # where a scheme encodes them all
_SHORT_IMPORT_CHUNKS = 10  # of a megabyte


def queue_name(length: str) -> str:
    return f"{settings.CELERY_TASK_DEFAULT_QUEUE}-{length}"


def length_of(job: Job) -> str:
    match job.task:
        case Job.Task.CHOOSE_PAIRS:
            short = True
        case Job.Task.IMPORT:
            stored = Job.objects.filter(pk=job.pk).aggregate(chunks=Count("upload__file__chunks"))
            short = stored["chunks"] <= _SHORT_IMPORT_CHUNKS
        case Job.Task.TRAIN:
            short = any(map(_is_small_run, Run.objects.filter(job=job).select_related("dataset")))
        case Job.Task.RANK_ITEMS:
            small = ItemRun.objects.filter(
                job=job, dataset__review_count__lte=_SHORT_ENCODED_REVIEWS
            )
            short = any("embedding" not in run.schemes for run in small)
        case Job.Task.READ_OPINIONS:
            short = OpinionRun.objects.filter(
                job=job, dataset__review_count__lte=_SHORT_ENCODED_REVIEWS
            ).exists()
        case _:
            short = False
    return SHORT if short else LONG


def _is_small_run(run: Run) -> bool:
    reviews = run.dataset.review_count
    effort = max(1, run.topics * run.rounds / (RankSettings.topics * RankSettings.rounds))
    encodes_all = any(name in SLOW_SCHEMES for name in run.schemes)
    return reviews * effort <= _SHORT_RUN_REVIEWS and (
        not encodes_all or reviews <= _SHORT_ENCODED_REVIEWS
    )


def prepare_queues() -> None:
    """Fail if Redis is away. For SQLite, create the queues before two processes race to."""
    from samr_platform.celery import app

    try:
        with app.connection_for_write() as connection:
            for length in LENGTHS:
                connection.default_channel.queue_declare(queue_name(length))
    except Exception as error:  # each transport has its own errors
        raise InputError(f"Cannot reach the task broker: {error}") from error

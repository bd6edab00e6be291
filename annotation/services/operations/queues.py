"""The kinds of job, and the queue that each goes to.

Short and long jobs have a queue and a worker each, so a short one never waits behind a long.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Self

from django.conf import settings
from django.db.models import Count
from django.utils.module_loading import import_string

from annotation.models import Dataset, ItemRun, Job, JudgedReview, OpinionRun, Run
from annotation.services.operations.faults import DATABASE_DAMAGED, describe_fault
from modeling.common.errors import InputError
from modeling.common.settings import RankSettings

SHORT, LONG = LENGTHS = ("short", "long")

# Each is a few seconds' work.
_SHORT_RUN_REVIEWS = 5000  # with the default topics and rounds
_SHORT_ENCODED_REVIEWS = 500  # where a scheme encodes them all
_SHORT_READ_REVIEWS = 2000  # that have no findings yet
_SHORT_IMPORT_CHUNKS = 10  # of a megabyte


def _small_upload(job: Job) -> bool:
    stored = Job.objects.filter(pk=job.pk).aggregate(chunks=Count("upload__file__chunks"))
    return stored["chunks"] <= _SHORT_IMPORT_CHUNKS


def _small_run(job: Job) -> bool:
    run = Run.objects.filter(job=job).select_related("dataset").first()
    if run is None:
        return False
    reviews = run.dataset.review_count
    effort = max(1, run.topics * run.rounds / (RankSettings.topics * RankSettings.rounds))
    return reviews * effort <= _SHORT_RUN_REVIEWS


def _small_item_run(job: Job) -> bool:
    small = ItemRun.objects.filter(job=job, dataset__review_count__lte=_SHORT_ENCODED_REVIEWS)
    return any("embedding" not in run.schemes for run in small)


def _small_opinion_run(job: Job) -> bool:
    runs = OpinionRun.objects.filter(job=job, dataset__review_count__lte=_SHORT_ENCODED_REVIEWS)
    return runs.exists()


def _few_to_read(job: Job) -> bool:
    dataset = Dataset.objects.filter(overview__job=job).first()
    if dataset is None:
        return False
    versions = dataset.review_count + sum(one.edited_count for one in dataset.imports.all())
    return versions - JudgedReview.objects.filter(dataset=dataset).count() <= _SHORT_READ_REVIEWS


class Task(StrEnum):
    """A kind of job: its stored name, the service that does it, and when it is short."""

    IMPORT = "samr.import", "datasets.imports.run_import", _small_upload
    CLEAN_UP = "samr.clean_up", "datasets.datasets.clean_up"
    TRAIN = "samr.train", "rankings.training.train", _small_run
    RUN_TRIAL = "samr.run_trial", "rankings.evaluations.run_trial"
    RANK_ITEMS = "samr.rank_items", "rankings.item_runs.rank_dataset_items", _small_item_run
    READ_OPINIONS = (
        "samr.read_opinions",
        "rankings.opinion_runs.read_dataset_opinions",
        _small_opinion_run,
    )
    FIND_CHANGES = "samr.find_changes", "owners.updating.update_findings", _few_to_read
    SEND_DIGESTS = "samr.send_digests", "owners.mailing.send_digests", True
    LEARN = "samr.learn", "rankings.learning.learn_scheme"
    CHOOSE_PAIRS = "samr.choose_pairs", "rankings.pairing.choose_study_pairs", True

    _service: str
    _short: bool | Callable[[Job], bool]

    def __new__(
        cls, name: str, service: str = "", short: bool | Callable[[Job], bool] = False
    ) -> Self:
        task = str.__new__(cls, name)
        task._value_, task._service, task._short = name, service, short
        return task

    @property
    def work(self) -> Callable[..., None]:
        """Imported late, so that web processes never load what only a worker needs."""
        return import_string(f"annotation.services.{self._service}")

    def is_short(self, job: Job) -> bool:
        return self._short(job) if callable(self._short) else self._short


def length_of(job: Job) -> str:
    return SHORT if Task(job.task).is_short(job) else LONG


def gives_way_to_findings(job: Job) -> bool:
    """A run waits for the few seconds that an addition's findings take, which it would double."""
    runs = {Task.TRAIN: "runs", Task.RANK_ITEMS: "item_runs"}.get(Task(job.task))
    if runs is None:
        return False
    finding = Job.objects.filter(**{f"overview__dataset__{runs}__job": job}, status__in=Job.ACTIVE)
    return any(map(_few_to_read, finding))


def queue_name(length: str) -> str:
    return f"{settings.CELERY_TASK_DEFAULT_QUEUE}-{length}"


def prepare_queues() -> None:
    """Fail if the broker is away."""
    from samr_platform.celery import app

    try:
        with app.connection_for_write() as connection:
            for length in LENGTHS:
                connection.default_channel.queue_declare(queue_name(length))
    except Exception as error:  # each transport has its own errors
        advice = ""
        if describe_fault(error) == DATABASE_DAMAGED:
            advice = f". Delete {settings.SAMR_BROKER_FILE}, which loses no job, and start again."
        raise InputError(f"Cannot reach the task broker: {error}{advice}") from error

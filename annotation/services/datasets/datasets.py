"""Making and deleting datasets."""

from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from annotation.models import (
    Annotator,
    CheckAnswer,
    Dataset,
    Import,
    Invitation,
    Job,
    JudgedReview,
    Opinion,
    Pair,
    PairGroup,
    RankedItem,
    RankedReview,
    Reading,
    Review,
    StoredFile,
    StoredFinding,
    Study,
    Text,
    Upload,
    Venue,
    VenueReport,
    Vote,
)
from annotation.services.datasets.additions.plans import first_plan
from annotation.services.datasets.drafts import bulk_of, discard_drafts
from annotation.services.datasets.import_rows import FileDraft, collector_paused
from annotation.services.datasets.venues import refresh_labels
from annotation.services.operations.bulk import Batch, are_few, delete_rows
from annotation.services.operations.claims import Claim
from annotation.services.operations.files import delete_files, store_file
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.rankings.deletions import deleted_runs, remove_deleted_runs
from modeling.files.files import Content
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.reviews import read_reviews

_ABANDONED_AFTER = timedelta(hours=6)
_PATIENCE = timedelta(minutes=30)  # with a merge that has not ended, or a clean-up that failed
# Each before those that it refers to, so that no cascade makes one long transaction.
_LARGE_TABLES: tuple[tuple[type[Model], str], ...] = (
    (Vote, "study__source"),
    (CheckAnswer, "annotator__study__source"),
    (Annotator, "study__source"),
    (Invitation, "study__source"),
    (Pair, "study__source"),
    (Text, "study__source"),
    (PairGroup, "study__source"),
    (RankedReview, "ranking__run"),
    (RankedItem, "item_run"),
    (Opinion, "opinion_run"),
)
_READ_TABLES: tuple[type[Model], ...] = StoredFinding, VenueReport, JudgedReview, Reading


def new_dataset(file_name: str, *, name: str, invented: bool) -> Dataset:
    """It stays hidden until its first import is published."""
    name = name or file_name.removesuffix(".gz").rsplit(".", 1)[0][:200] or "Reviews"
    return Dataset.objects.create(name=name, invented=invented)


@collector_paused()
def import_dataset(
    *,
    file_name: str,
    content: Content,
    name: str = "",
    invented: bool = False,
    options: ReadOptions = AUTOMATIC,
) -> Dataset:
    """Make a dataset now. services/datasets/imports.py does it by a job, or adds to a dataset."""
    parsed = read_reviews(content, options)
    dataset = new_dataset(file_name, name=name, invented=invented)
    try:
        draft = FileDraft(store_file(dataset, file_name, content))
        draft.write(first_plan(parsed, options), options)
        with transaction.atomic():
            draft.finish()
    except BaseException:
        delete_dataset(dataset)
        raise
    refresh_labels(dataset)
    return draft.dataset


def _jobs_of(dataset: Dataset) -> QuerySet[Job]:
    owners = ["run", "study__source", "trial__evaluation", "item_run", "opinion_run", "upload"]
    owners.append("overview")
    return Job.objects.filter(reduce(or_, (Q(**{f"{path}__dataset": dataset}) for path in owners)))


def _bulk_of(dataset: Dataset) -> list[QuerySet[Any]]:
    made = [
        model._base_manager.filter(**{f"{to}__dataset": dataset}) for model, to in _LARGE_TABLES
    ]
    reviews = Review.everything.filter(source__dataset=dataset)
    read = (model._base_manager.filter(dataset=dataset) for model in _READ_TABLES)
    return [*made, *read, reviews, Venue.everything.filter(dataset=dataset)]


def delete_dataset(dataset: Dataset) -> None:
    """Hide the dataset at once, with its runs, studies and votes. A worker removes a large one."""
    with transaction.atomic():
        Dataset.objects.filter(pk=dataset.pk).update(published=False, deleted=True)
        Import.everything.filter(dataset=dataset).update(unindexed_after=None)
        Study.objects.filter(source__dataset=dataset).update(published=False)
        _jobs_of(dataset).update(status=Job.Status.CANCELLED)
        Job.objects.filter(upload__dataset=dataset).delete()
        Job.objects.filter(digests__recipient__dataset=dataset).delete()
        dataset.uploads.all().delete()
    if are_few(_bulk_of(dataset)):
        _remove(dataset)
    else:
        queue_job(Task.CLEAN_UP)


def _remove(dataset: Dataset, batch: Batch = transaction.atomic) -> None:
    for rows in _bulk_of(dataset):
        delete_rows(rows, batch=batch)
    Job.objects.filter(study__source__dataset=dataset).delete()
    _jobs_of(dataset).delete()
    delete_files(dataset.files.all())
    dataset.delete()


def abandon_draft(source: Import) -> None:
    """Remove a hidden import and its file, or have a worker do it."""
    draft = Import.everything.filter(pk=source.pk, published=False)
    draft.update(undone=True)
    if are_few(bulk_of(source)):
        discard_drafts(draft)
    else:
        queue_job(Task.CLEAN_UP)


def clean_up(claim: Claim) -> None:
    claim.report(0, "Removing what was deleted or undone")
    discard_drafts(Import.everything.filter(undone=True, dataset__deleted=False))
    for dataset in Dataset.objects.filter(deleted=True):
        _remove(dataset, claim.batch)
    remove_deleted_runs(claim.batch)
    with claim.finishing():
        pass


def discard_upload(upload: Upload) -> None:
    """Remove all that an unfinished upload has stored. Its job stays, to say what went wrong."""
    own = Upload.objects.filter(pk=upload.pk, result=None)
    for dataset, file in own.values_list("dataset", "file"):
        if unborn := Dataset.objects.filter(pk=dataset, published=False).first():
            own.update(dataset=None)
            delete_dataset(unborn)
        else:
            own.update(file=None)
            if draft := Import.everything.filter(file=file or 0, published=False).first():
                abandon_draft(draft)
            else:
                delete_files(StoredFile.objects.filter(pk=file))
    Job.objects.filter(upload__in=own, upload__dry_run=True, status=Job.Status.FINISHED).delete()
    own.filter(job=None).delete()


def delete_abandoned_datasets() -> None:
    """Remove previews that nobody confirmed, and what a killed process left hidden."""
    old = Q(created_at__lt=timezone.now() - _ABANDONED_AFTER)
    # A failed one may be tried again until it is old. Once it is cancelled, nobody can.
    failed = Job.objects.filter(upload__in=Upload.objects.filter(old), status=Job.Status.FAILED)
    if failed.exists():
        failed.update(status=Job.Status.CANCELLED)
    ended = Upload.objects.filter(job__status=Job.Status.CANCELLED)
    unconfirmed = Q(job=None) | Q(dry_run=True, job__status=Job.Status.FINISHED)
    for upload in [*ended.exclude(file=None), *Upload.objects.filter(old, unconfirmed)]:
        discard_upload(upload)
    if jobs := list(ended.filter(old).values_list("job", flat=True)):
        Job.objects.filter(pk__in=jobs).delete()
    hidden = Dataset.objects.filter(old, published=False, deleted=False)
    for dataset in hidden.exclude(uploads__job__status__in=Job.ACTIVE):
        delete_dataset(dataset)
    merges = Import.everything.filter(published=False, undone=False, file=None)
    for source in merges.filter(created_at__lt=timezone.now() - _PATIENCE):
        abandon_draft(source)
    _resume_clean_up()


def _resume_clean_up() -> None:
    """After a job that failed, or a request that was killed while it removed rows."""
    left = Dataset.objects.filter(deleted=True), Import.everything.filter(undone=True)
    lately = Q(status=Job.Status.FAILED, ended_at__gt=timezone.now() - _PATIENCE)
    jobs = Job.objects.filter(lately | Q(status__in=Job.ACTIVE), task=Task.CLEAN_UP)
    if (any(rows.exists() for rows in left) or deleted_runs()) and not jobs.exists():
        queue_job(Task.CLEAN_UP)

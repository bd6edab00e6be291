"""Making and deleting datasets."""

from datetime import timedelta
from functools import reduce
from operator import or_

from django.db import transaction
from django.db.models import Model, Q
from django.utils import timezone

from annotation.models import (
    Annotator,
    CheckAnswer,
    Dataset,
    Import,
    Invitation,
    Job,
    Pair,
    RankedItem,
    RankedReview,
    Review,
    StoredFile,
    Upload,
    Venue,
    Vote,
)
from annotation.services.bulk import delete_rows
from annotation.services.files import delete_files, store_file
from annotation.services.import_rows import Draft, collector_paused, discard_drafts
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.reviews import read_reviews

_ABANDONED_AFTER = timedelta(hours=6)
# Each before those that it refers to, so that no cascade makes one long transaction.
_LARGE_TABLES: tuple[tuple[type[Model], str], ...] = (
    (Vote, "study__run"),
    (CheckAnswer, "annotator__study__run"),
    (Annotator, "study__run"),
    (Invitation, "study__run"),
    (Pair, "study__run"),
    (RankedReview, "ranking__run"),
    (RankedItem, "item_run"),
)


def new_dataset(file_name: str, *, name: str, invented: bool) -> Dataset:
    """It stays hidden until its first import is published."""
    name = name or file_name.removesuffix(".gz").rsplit(".", 1)[0][:200] or "Reviews"
    return Dataset.objects.create(name=name, invented=invented)


@collector_paused()
def import_dataset(
    *,
    file_name: str,
    content: bytes,
    name: str = "",
    invented: bool = False,
    options: ReadOptions = AUTOMATIC,
) -> Dataset:
    """Make a dataset now. services/imports.py does it by a job, or adds to a dataset."""
    parsed = read_reviews(content, options)
    dataset = new_dataset(file_name, name=name, invented=invented)
    try:
        draft = Draft(store_file(dataset, file_name, content))
        draft.write(parsed, options)
        with transaction.atomic():
            draft.publish()
    except BaseException:
        delete_dataset(dataset)
        raise
    return dataset


def delete_dataset(dataset: Dataset) -> None:
    """Hide the dataset at once, then remove it with its runs, studies and votes."""
    owners = "run", "study__run", "trial__evaluation", "item_run", "upload"
    jobs = Job.objects.filter(reduce(or_, (Q(**{f"{path}__dataset": dataset}) for path in owners)))
    with transaction.atomic():
        Dataset.objects.filter(pk=dataset.pk).update(published=False)
        jobs.update(status=Job.Status.CANCELLED)
    for model, path in _LARGE_TABLES:
        delete_rows(model._base_manager.filter(**{f"{path}__dataset": dataset}))
    Job.objects.filter(study__run__dataset=dataset).delete()
    jobs.delete()
    dataset.uploads.all().delete()
    delete_rows(Review.everything.filter(source__dataset=dataset))
    delete_rows(Venue.everything.filter(dataset=dataset))
    delete_files(dataset.files.all())
    dataset.delete()


def discard_upload(upload: Upload) -> None:
    """Remove all that an unfinished upload has stored. Its job stays, to say what went wrong."""
    own = Upload.objects.filter(pk=upload.pk, result=None)
    for dataset, file in own.values_list("dataset", "file"):
        if unborn := Dataset.objects.filter(pk=dataset, published=False).first():
            own.update(dataset=None)
            delete_dataset(unborn)
        else:
            discard_drafts(Import.everything.filter(file=file))
            delete_files(StoredFile.objects.filter(pk=file))
    own.filter(job=None).delete()


def delete_abandoned_datasets() -> None:
    """Remove previews that nobody confirmed, and what a killed process left hidden."""
    old = Q(created_at__lt=timezone.now() - _ABANDONED_AFTER)
    # A failed one may be tried again until it is old. Once it is cancelled, nobody can.
    failed = Job.objects.filter(upload__in=Upload.objects.filter(old), status=Job.Status.FAILED)
    if failed.exists():
        failed.update(status=Job.Status.CANCELLED)
    ended = Upload.objects.filter(job__status=Job.Status.CANCELLED)
    for upload in [*ended.exclude(file=None), *Upload.objects.filter(old, job=None)]:
        discard_upload(upload)
    if jobs := list(ended.filter(old).values_list("job", flat=True)):
        Job.objects.filter(pk__in=jobs).delete()
    hidden = Dataset.objects.filter(old, published=False)
    for dataset in hidden.exclude(uploads__job__status__in=Job.ACTIVE):
        delete_dataset(dataset)

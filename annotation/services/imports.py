"""An upload's way into a dataset: received, previewed, then imported by a job."""

from dataclasses import asdict, replace
from functools import partial
from tempfile import TemporaryFile

from django.db import transaction
from django.utils import timezone

from annotation.models import Dataset, Import, Job, Upload
from annotation.services.additions import adopt_venues, leave_out_known, rank_again
from annotation.services.claims import Claim, ClaimLostError, perform_job
from annotation.services.datasets import discard_upload, new_dataset
from annotation.services.errors import ConflictError
from annotation.services.files import store_file, stream_file
from annotation.services.import_rows import BUSY, Draft, collector_paused, discard_drafts
from annotation.services.jobs import cancel_job, queue_job, retry_job
from modeling.errors import InputError
from modeling.files.options import ReadOptions
from modeling.files.preview import Preview, preview_reviews
from modeling.files.reviews import read_reviews

_SMALL_DATASET = 20_000
# Where each stage starts on the progress bar.
_CHECKING, _COMPARING, _SAVING = 0.35, 0.45, 0.5


def receive_upload(
    *,
    file_name: str,
    content: bytes,
    dataset: Dataset | None = None,
    name: str = "",
    invented: bool = False,
) -> Upload:
    """Keep a file that is to be added to `dataset`, or else to make a new one."""
    dataset = dataset or new_dataset(file_name, name=name, invented=invented)
    file = store_file(dataset, file_name, content)
    return Upload.objects.create(dataset=dataset, file=file, file_name=file.name)


def _with_earlier_choices(options: ReadOptions, dataset: Dataset | None) -> ReadOptions:
    latest = dataset.imports.last() if dataset else None
    return replace(options, earlier_columns=latest.chosen_columns) if latest else options


def preview_file(content: bytes, options: ReadOptions, dataset: Dataset | None) -> Preview:
    adjust = partial(adopt_venues, dataset) if dataset and dataset.published else None
    return preview_reviews(content, _with_earlier_choices(options, dataset), adjust)


def start_import(upload: Upload, options: ReadOptions, preview: Preview) -> None:
    """A small import is done at once, so that it does not wait behind a run."""
    small = preview.complete and upload.dataset and upload.dataset.review_count < _SMALL_DATASET
    with transaction.atomic():
        rivals = Upload.objects.filter(dataset=upload.dataset, job__status__in=Job.ACTIVE)
        if rivals.exclude(pk=upload.pk).exists():
            raise ConflictError(BUSY)
        task = Job.Task.IMPORT
        job = Job.objects.create(task=task, sent_at=timezone.now()) if small else queue_job(task)
        waiting = Upload.objects.filter(pk=upload.pk, job=None, file__isnull=False)
        if not waiting.update(job=job, options=asdict(options)):
            raise ConflictError("This file's import has already started.")
    if small:
        perform_job(job.pk, run_import)
    upload.refresh_from_db()


def cancel_upload(upload: Upload) -> None:
    """Also gives up a failed one that was kept to be tried again."""
    kept = Job.objects.filter(upload=upload, upload__file__isnull=False, status=Job.Status.FAILED)
    if upload.job and not kept.update(status=Job.Status.CANCELLED):
        cancel_job(upload.job)
    discard_upload(upload)


def retry_import(upload: Upload) -> None:
    if not upload.job or not upload.file_id:
        raise ConflictError("The file was not kept, so it cannot be tried again. Upload it anew.")
    retry_job(upload.job)


def run_import(claim: Claim) -> None:
    with claim.batch():
        upload = Upload.objects.select_related("file__dataset").get(job=claim.job_id)
    try:
        _import(upload, claim)
    except ClaimLostError:
        raise  # another attempt has the upload now, or whoever cancelled it
    except InputError:
        if claim.row.exists():
            discard_upload(upload)
        raise
    except Exception:  # no fault of the file's, so it is kept to be tried again
        if claim.row.exists():
            discard_drafts(Import.everything.filter(file=upload.file_id or 0))
        raise


@collector_paused()
def _import(upload: Upload, claim: Claim) -> None:
    if (file := upload.file) is None:
        raise ConflictError("The upload was removed before its import started.")
    dataset = file.dataset
    rivals = Upload.objects.filter(dataset=dataset, job__status__in=Job.ACTIVE).exclude(file=file)
    discard_drafts(
        Import.everything.filter(dataset=dataset).exclude(file__in=rivals.values("file"))
    )

    claim.report(0, "Reading the file")
    options = _with_earlier_choices(upload.read_options, dataset)
    with TemporaryFile() as copy:
        copy.writelines(stream_file(file))
        parsed = read_reviews(copy, options, claim.reporter(0, _CHECKING))

    # The draft shuts out other additions, so nothing is added between the check and the writing.
    draft, adds = Draft(file, claim.batch), dataset.published
    if adds:
        claim.report(_COMPARING, "Looking for reviews that the dataset has")
        leave_out_known(dataset, parsed)
    draft.write(parsed, options, claim.reporter(_SAVING, 1))
    with claim.finishing():
        draft.publish()
        Upload.objects.filter(pk=upload.pk).update(result=draft.source)
        if adds and parsed:
            rank_again(dataset)

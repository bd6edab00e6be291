"""An upload's way into a dataset: received, previewed, then imported by a job."""

from dataclasses import asdict, dataclass, replace

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation.models import Dataset, Import, Job, Upload
from annotation.services.datasets.additions.outcomes import Outcome, outcome_of
from annotation.services.datasets.additions.plans import Plan, check_venue_is_given, plan_addition
from annotation.services.datasets.additions.reranking import ranking_again
from annotation.services.datasets.additions.venue_matching import NO_ANSWERS, Answers
from annotation.services.datasets.datasets import discard_upload, new_dataset
from annotation.services.datasets.drafts import BUSY, discard_drafts
from annotation.services.datasets.import_rows import FileDraft, collector_paused
from annotation.services.datasets.venues import refresh_labels
from annotation.services.errors import ConflictError
from annotation.services.operations.claims import Claim, ClaimLostError, perform_job
from annotation.services.operations.files import opened_file, store_file
from annotation.services.operations.jobs import cancel_job, queue_job, retry_job
from annotation.services.operations.queues import Task
from modeling.common.errors import InputError
from modeling.files.files import Content
from modeling.files.options import ReadOptions
from modeling.files.preview import Preview, preview_reviews
from modeling.files.reviews import ReviewFile, read_reviews

_FEW_REVIEWS = 20_000
# Where each stage starts on the progress bar.
_CHECKING, _COMPARING, _SAVING = 0.35, 0.45, 0.5


@dataclass
class PlannedPreview(Preview):
    plan: Outcome | None = None  # unless the file has a problem, or was not read to its end


class VenueQuestion(InputError):
    """The file can be added once the user has said which venues its own are."""


def receive_upload(
    *,
    file_name: str,
    content: Content,
    dataset: Dataset | None = None,
    name: str = "",
    invented: bool = False,
) -> Upload:
    """Keep a file that is to be added to `dataset`, or else to make a new one."""
    dataset = dataset or new_dataset(file_name, name=name, invented=invented)
    file = store_file(dataset, file_name, content)
    return Upload.objects.create(dataset=dataset, file=file, file_name=file.name)


def with_earlier_choices(options: ReadOptions, dataset: Dataset | None) -> ReadOptions:
    if not (latest := dataset.imports.exclude(file=None).last() if dataset else None):
        return options
    return replace(
        options,
        earlier_columns=latest.chosen_columns,
        earlier_header=latest.header,
        earlier_date_order=latest.date_order,
        earlier_rating_scale=latest.rating_scale,
    )


@collector_paused()
def preview_file(
    content: Content, options: ReadOptions, dataset: Dataset | None, answers: Answers = NO_ANSWERS
) -> PlannedPreview:
    adds_to = dataset if dataset and dataset.published else None
    options = with_earlier_choices(options, adds_to)
    files: list[ReviewFile] = []

    def on_read(file: ReviewFile) -> None:
        check_venue_is_given(adds_to, file, answers)
        files.append(file)

    preview = PlannedPreview(
        **vars(preview_reviews(content, options, on_read, further=bool(adds_to)))
    )
    if files and preview.complete:
        try:
            plan = plan_addition(adds_to, files[0], options, answers)
        except InputError as error:
            preview.problem = str(error)
        else:
            preview.plan = outcome_of(plan)
            if adds_to:  # the plan has the counts, so only the reason for rejecting is left to say
                rejected = (
                    list(plan.parsed.skipped.notes())[-1:] if preview.plan.rejected_count else []
                )
                preview.notes = plan.parsed.assumptions + rejected
    return preview


def start_import(
    upload: Upload,
    options: ReadOptions,
    preview: Preview,
    answers: Answers = NO_ANSWERS,
    *,
    dry_run: bool = False,
) -> None:
    """A small import is done at once, so that it does not wait behind a run."""
    small = _is_small(upload, preview)
    with transaction.atomic():
        rivals = Upload.objects.filter(dataset=upload.dataset, job__status__in=Job.ACTIVE)
        if not dry_run and rivals.filter(dry_run=False).exclude(pk=upload.pk).exists():
            raise ConflictError(BUSY)
        task = Task.IMPORT
        job = Job.objects.create(task=task, sent_at=timezone.now()) if small else queue_job(task)
        same = Upload.objects.filter(pk=upload.pk, job=upload.job, file__isnull=False)
        changes = {"options": asdict(options), "answers": asdict(answers), "dry_run": dry_run}
        if not upload.is_waiting or not same.update(job=job, plan=None, **changes):
            raise ConflictError("This file's import has already started.")
        Job.objects.filter(pk=upload.job_id or 0).delete()  # the one that found its plan
    if small:
        perform_job(job.pk, run_import)
    upload.refresh_from_db()


def _is_small(upload: Upload, preview: Preview) -> bool:
    dataset = upload.dataset
    if not dataset or not preview.complete or dataset.drafts().exists():
        return False
    return max(preview.review_count, dataset.review_count) <= _FEW_REVIEWS


def cancel_upload(upload: Upload) -> None:
    """Also gives up a failed one that was kept to be tried again, and a dry run."""
    ended = Job.Status.FAILED, Job.Status.FINISHED
    kept = Job.objects.filter(
        upload=upload, upload__file__isnull=False, upload__result=None, status__in=ended
    )
    if upload.job and not kept.update(status=Job.Status.CANCELLED, message="Cancelled"):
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
    except Exception as error:
        if not claim.row.exists():
            raise
        if isinstance(error, InputError) and not isinstance(error, ConflictError | VenueQuestion):
            discard_upload(upload)
        else:  # no fault of the file's, so it is kept to be tried again
            discard_drafts(Import.everything.filter(file=upload.file_id or 0))
        raise


@collector_paused()
def _import(upload: Upload, claim: Claim) -> None:
    if (file := upload.file) is None:
        raise ConflictError("The upload was removed before its import started.")
    dataset = file.dataset
    if not upload.dry_run:
        rivals = Upload.objects.filter(dataset=dataset, job__status__in=Job.ACTIVE).exclude(
            file=file
        )
        under_way = Q(undone=False) & (Q(file=None) | Q(file__in=rivals.values("file")))
        discard_drafts(dataset.drafts().exclude(under_way))

    claim.report(0, "Reading the file")
    options = with_earlier_choices(upload.read_options, dataset)
    with opened_file(file) as copy:
        parsed = read_reviews(copy, options, claim.reporter(0, _CHECKING))

    # The draft shuts out other changes, so the dataset stays as the plan found it.
    draft = None if upload.dry_run else FileDraft(file, claim.batch)
    if dataset.published:
        claim.report(_COMPARING, "Looking for reviews that the dataset has")
    plan = plan_addition(dataset, parsed, options, Answers(**upload.answers))
    if draft is None or plan.doubts:
        _stop_at(plan, upload, claim)
        return
    draft.write(plan, options, claim.reporter(_SAVING, 1))
    with claim.finishing(), ranking_again(dataset):
        draft.finish()
        Upload.objects.filter(pk=upload.pk).update(result=draft.source)
    refresh_labels(dataset)


def _stop_at(plan: Plan, upload: Upload, claim: Claim) -> None:
    outcome = outcome_of(plan)
    with claim.finishing() if upload.dry_run else claim.batch():
        Upload.objects.filter(pk=upload.pk).update(plan=asdict(outcome))
    if not upload.dry_run:
        raise VenueQuestion(outcome.question)

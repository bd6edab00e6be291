"""Has a worker keep a dataset's findings up to date. The worker's side is in updating.py."""

from django.db import transaction
from django.db.models import Exists, QuerySet
from django.utils import timezone

from annotation.models import Dataset, Job, JudgedOrder, JudgedReview, Overview, VenueReport
from annotation.services.errors import ConflictError
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.owners.findings import Timeline
from modeling.changes.records import RECORD_FORMAT


def overview_of(dataset: Dataset) -> Overview | None:
    return Overview.objects.select_related("job").filter(dataset=dataset).first()


def read_timeline(dataset: Dataset) -> Timeline:
    """Refused while any review is unread, so that no part is taken for the whole."""
    timeline, overview = Timeline.of(dataset), overview_of(dataset)
    if overview and overview.up_to == timeline.last:
        return timeline
    route, job = f"datasets/{dataset.pk}/overview/", overview and overview.job
    if overview and (not job or job.active):
        raise ConflictError(
            f"Its reviews are being read. Ask again once the status of {route} is finished."
        )
    why = f"Reading its reviews ended early ({job.message})" if job else "Its reviews are unread"
    raise ConflictError(
        f"{why}. To have them read, POST to {route} as an admin, or open the dataset's page. "
        "Ask again once its status is finished."
    )


@transaction.atomic
def want_findings(dataset: Dataset) -> None:
    """From now on. It also starts again work that failed or was stopped."""
    overview, _ = Overview.objects.select_for_update().get_or_create(
        dataset=dataset, defaults={"record_format": RECORD_FORMAT}
    )
    last = dataset.imports.last()  # a hidden dataset is read when its import is published
    if last and overview.up_to != last.pk and not (overview.job and overview.job.active):
        _queue(overview)


def stop_finding(dataset: Dataset) -> None:
    """What has been found stays. The next addition starts the work again."""
    jobs = Job.objects.filter(overview__dataset=dataset, status__in=Job.ACTIVE)
    jobs.update(status=Job.Status.CANCELLED, message="Stopped", ended_at=timezone.now())


def follow_change(dataset: Dataset) -> None:
    """Call in the transaction that publishes or undoes an import."""
    # First, as its worker locks the job before the overview.
    Job.objects.filter(overview__dataset=dataset).update(status=Job.Status.CANCELLED)
    if overview := Overview.objects.filter(dataset=dataset).first():
        if overview.up_to > dataset.imports.latest("pk").pk:
            overview.up_to, overview.shared_themes = 0, []
        _queue(overview)


def _queue(overview: Overview) -> None:
    """Any earlier job goes, and can write no more. What it has stored is not done again."""
    Job.objects.filter(pk=overview.job_id or 0).delete()
    overview.job = queue_job(Task.FIND_CHANGES)
    overview.save()


def read_older_datasets() -> None:
    """Those stored before there were findings, one at a time, so that other work gets its turn."""
    busy = Job.objects.filter(task=Task.FIND_CHANGES, status__in=Job.ACTIVE)
    waiting = Dataset.visible().filter(~Exists(busy), overview__isnull=False, overview__job=None)
    if dataset := waiting.first():
        want_findings(dataset)


def outdated_overviews() -> QuerySet[Overview]:
    """Those whose reviews were read by a release with other records, which this would misread."""
    return Overview.objects.exclude(record_format=RECORD_FORMAT)


def forget_outdated_findings() -> None:
    """They then wait their turn to be read again. Marks, answers and links stay."""
    for overview in outdated_overviews():
        dataset, job = overview.dataset_id, overview.job_id or 0
        with transaction.atomic():
            JudgedReview.objects.filter(dataset=dataset).delete()
            JudgedOrder.objects.filter(up_to__dataset=dataset).delete()
            VenueReport.objects.filter(dataset=dataset).delete()
            Overview(pk=overview.pk, dataset_id=dataset, record_format=RECORD_FORMAT).save()
            Job.objects.filter(pk=job).delete()

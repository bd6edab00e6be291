"""Which digests are due, and what became of them. letters.py words them, and mailing.py sends."""

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, Min, OuterRef, QuerySet

from annotation.models import Dataset, Digest, Import, Job, JudgedReview, OwnerLink, Pulse
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import MOST_KEYS
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task

Status = Digest.Status
INTERRUPTED: dict[str, object] = {
    "status": Status.UNSURE,
    "message": "It was interrupted while the mail server had it, and will not be sent again.",
}


def why_no_mail() -> str:
    """Or "", where digests are sent."""
    if settings.SAMR_DEMO:
        return "The demo sends no mail."
    return "" if settings.EMAIL_HOST else "No mail server is set."


def queue_digests(dataset: Dataset, last: int) -> None:
    """Call in the transaction that completes a dataset's findings up to the import `last`.

    Each link knows how far its address has been told, so a first read, an undo or a merge sends
    nothing, and neither a new address nor a new mail server gets what came before it.
    """
    links = OwnerLink.objects.filter(recipient__dataset=dataset)
    if restored_at := Pulse.last_restore():  # an upload in the backup may have been told of since
        again = dataset.uploads.filter(created_at__lt=restored_at, result__lte=last)
        told = again.aggregate(at=Max("result", default=0))["at"]
        links.filter(told_up_to__lt=told).update(told_up_to=told)
    behind = links.filter(told_up_to__lt=last)
    if (earliest := behind.aggregate(at=Min("told_up_to"))["at"]) is None:
        return
    later = list(dataset.imports.filter(pk__gt=earliest, pk__lte=last))
    added = JudgedReview.objects.filter(review__source__in=later)
    latest = dict(added.values_list("venue").annotate(Max("added_by")))
    subscribed = behind.filter(recipient__unsubscribed_at=None)
    due = {  # a merge can leave a venue with two links to one address
        (venue, recipient): Digest(
            link_id=link, recipient_id=recipient, after=told, up_to=latest[venue]
        )
        for link, venue, recipient, told in subscribed.values_list(
            "pk", "venue", "recipient", "told_up_to"
        )
        if latest.get(venue, 0) > told
    }
    behind.update(told_up_to=last)
    job = queue_job(Task.SEND_DIGESTS) if due and not why_no_mail() else None
    for digest in due.values():
        digest.job, digest.message = job, why_no_mail()
        digest.status = Status.WAITING if job else Status.SKIPPED
    Digest.objects.bulk_create(due.values(), MOST_KEYS)


def settle_digests() -> None:
    """Those whose job failed or was cancelled, so that the admin sees them."""
    left = Digest.objects.filter(status__in=(Status.WAITING, Status.SENDING))
    for job, message in set(
        left.exclude(job__status__in=Job.ACTIVE).values_list("job", "job__message")
    ):
        own = left.filter(job=job)
        own.filter(status=Status.SENDING).update(**INTERRUPTED)
        own.update(status=Status.FAILED, message=message or "It was cancelled.")


def failed_digests(dataset: Dataset) -> QuerySet[Digest]:
    """Those that may be tried again."""
    return Digest.objects.filter(status=Status.FAILED, recipient__dataset=dataset)


def unsure_digests(dataset: Dataset) -> QuerySet[Digest]:
    """Those that may not have arrived, until a later one to their address has."""
    later = Digest.objects.filter(link=OuterRef("link"), pk__gt=OuterRef("pk"), status=Status.SENT)
    return Digest.objects.filter(~Exists(later), status=Status.UNSURE, recipient__dataset=dataset)


@transaction.atomic
def retry_digests(dataset: Dataset) -> int:
    """Returns how many. None that may have arrived is among them."""
    if reason := why_no_mail():
        raise ConflictError(reason)
    if not failed_digests(dataset).exists():
        return 0
    job = queue_job(Task.SEND_DIGESTS)
    # The status is tested on the row itself, so that two requests cannot both take a digest.
    own = Digest.objects.filter(status=Status.FAILED, pk__in=failed_digests(dataset))
    return own.update(status=Status.WAITING, message="", job=job)


def dismiss_failures(dataset: Dataset) -> None:
    failed_digests(dataset).update(status=Status.SKIPPED)


def send_nothing_restored() -> None:
    """A backup cannot know what was sent after it was made."""
    unsent = Digest.objects.filter(status__in=(Status.WAITING, Status.FAILED))
    unsent.update(status=Status.SKIPPED, message="It was restored from a backup.")
    Digest.objects.filter(status=Status.SENDING).update(**INTERRUPTED)
    last = Import.objects.aggregate(at=Max("pk", default=0))["at"]
    OwnerLink.objects.exclude(recipient=None).update(told_up_to=last)
    # PostgreSQL gives out again the numbers of imports that were undone.
    Digest.objects.filter(up_to__gt=last).update(up_to=0)

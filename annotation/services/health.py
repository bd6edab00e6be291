from django.db import Error as DatabaseError
from django.db.models import Q
from django.utils import timezone

from annotation.models import Job
from annotation.services.jobs import STALE_AFTER
from annotation.services.queues import prepare_queues
from modeling.errors import InputError


def check_health() -> dict[str, str]:
    """Voting needs the database alone, so only its absence counts as down."""
    # A live worker beats for its running jobs, and sends the waiting ones again.
    cutoff = timezone.now() - 2 * STALE_AFTER
    running = Q(status=Job.Status.RUNNING, heartbeat_at__lt=cutoff)
    waiting = Q(status=Job.Status.QUEUED, sent_at__lt=cutoff)
    try:
        stalled = Job.objects.filter(running | waiting).exists()
    except DatabaseError:
        return {"status": "down", "database": "unreachable"}
    parts = {"database": "ok", "broker": "ok", "jobs": "stalled" if stalled else "ok"}
    try:
        prepare_queues()
    except InputError:
        parts["broker"] = "unreachable"
    return {"status": "ok" if set(parts.values()) == {"ok"} else "degraded"} | parts

"""Whether the server can take votes, and whether jobs get done."""

import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from annotation.models import Job, Pulse
from annotation.services.operations.faults import DISK_FULL, DISK_REFUSED, describe_fault
from annotation.services.operations.jobs import STALE_AFTER
from annotation.services.operations.queues import LENGTHS, prepare_queues
from modeling.common.errors import InputError

_FULL_BELOW, _LOW_BELOW = 4 * 2**20, 100 * 2**20  # bytes free
_WRITE_EVERY = timedelta(seconds=1)  # at most, since anyone may ask
_FINE = ("ok", "starting")


def beat(name: str) -> None:
    Pulse.objects.bulk_create(
        [Pulse(name=name, at=timezone.now())],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["at", "started"],
    )


def check_health() -> dict[str, str]:
    """Voting needs only a database that it can write to, so only the lack of one counts as down."""
    try:
        jobs, pulses = _jobs(), {pulse.name: pulse for pulse in Pulse.objects.all()}
    except DatabaseError:
        return {"status": "down", "database": "unreachable"}
    parts = {"database": "ok", "broker": _broker(), "jobs": jobs, "disk": _disk()}
    try:
        _write(pulses)
    except DatabaseError as error:
        parts["database"] = "unwritable"
        if describe_fault(error) in (DISK_FULL, DISK_REFUSED):
            parts["disk"] = "full"
    parts |= {f"{length}_worker": _worker(pulses.get(length)) for length in LENGTHS}
    if parts["database"] != "ok" or parts["disk"] == "full":
        return {"status": "down"} | parts
    return {"status": "ok" if set(parts.values()) <= set(_FINE) else "degraded"} | parts


def _write(pulses: dict[str, Pulse]) -> None:
    """A real commit, since the database's disk may be on another machine, or under a quota."""
    now = timezone.now()
    if "web" not in pulses or pulses["web"].at < now - _WRITE_EVERY:
        beat("web")
    awaited = [Pulse(name=name, at=now, started=False) for name in LENGTHS if name not in pulses]
    Pulse.objects.bulk_create(awaited, ignore_conflicts=True)


def _worker(pulse: Pulse | None) -> str:
    if pulse and pulse.at < timezone.now() - STALE_AFTER:
        return "absent"
    return "ok" if pulse and pulse.started else "starting"


def _jobs() -> str:
    # A live worker beats for its running jobs, and sends the waiting ones again.
    cutoff = timezone.now() - 2 * STALE_AFTER
    running = Q(status=Job.Status.RUNNING, heartbeat_at__lt=cutoff)
    waiting = Q(status=Job.Status.QUEUED, sent_at__lt=cutoff)
    return "stalled" if Job.objects.filter(running | waiting).exists() else "ok"


def _broker() -> str:
    try:
        prepare_queues()
    except InputError:
        return "unreachable"
    return "ok"


def _disk() -> str:
    """Votes need the database's disk. Only uploads and jobs need the other folders."""
    on_sqlite = connection.vendor == "sqlite"
    database = [Path(connection.settings_dict["NAME"]).parent] if on_sqlite else []
    try:
        if any(shutil.disk_usage(folder).free < _FULL_BELOW for folder in database):
            return "full"
        folders = filter(None, [*database, settings.SAMR_WORKSPACE, tempfile.gettempdir()])
        return "low" if min(shutil.disk_usage(one).free for one in folders) < _LOW_BELOW else "ok"
    except OSError:  # no temporary folder can be written to
        return "low"

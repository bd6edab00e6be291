import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Job, Pulse
from annotation.services.operations.health import beat
from annotation.services.operations.queues import Task

LONG_AGO = timezone.now() - timedelta(minutes=5)


def health(client, *names):
    answer = client.get("/health/", headers={"Host": "10.1.2.3"})
    return answer.status_code, *(answer.json()[name] for name in ("status", *names))


def test_health_needs_no_login_or_known_host_and_notices_a_job_that_nobody_tends(db, client):
    assert health(client) == (200, "ok")
    Job.objects.create(task=Task.TRAIN, sent_at=LONG_AGO)

    assert health(client, "jobs") == (200, "degraded", "stalled")


def test_each_worker_is_missed_even_with_no_job_waiting(db, client):
    workers = "short_worker", "long_worker"
    assert health(client, *workers) == (200, "ok", "starting", "starting")
    Pulse.objects.update(at=LONG_AGO)

    beat("short")
    assert health(client, *workers) == (200, "degraded", "ok", "absent")
    beat("long")
    assert health(client, *workers) == (200, "ok", "ok", "ok")


@pytest.mark.once
@pytest.mark.parametrize(
    ("free", "expected"), [(0, (503, "down", "full")), (50_000_000, (200, "degraded", "low"))]
)
def test_a_disk_without_room_is_reported(db, client, monkeypatch, free, expected):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))

    assert health(client, "disk") == expected


def test_a_database_that_only_reads_is_down(transactional_db, client):
    sqlite = connection.vendor == "sqlite"
    switch = "PRAGMA query_only = {}" if sqlite else "SET default_transaction_read_only = {}"
    connection.cursor().execute(switch.format("on"))
    try:
        assert health(client, "database") == (503, "down", "unwritable")
    finally:
        connection.cursor().execute(switch.format("off"))

import json
import shutil
import sqlite3
import sys
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery import Celery
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from annotation.models import Job, Pulse
from annotation.services.operations import claims
from annotation.services.operations.health import beat
from annotation.services.operations.queues import Task
from samr_platform import broker
from samr_platform.address import Address
from tests.processes.product import Product, eventually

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


@pytest.mark.parametrize(("step", "status"), [(0, "failed"), (0.001, "running")])
def test_a_job_is_hung_once_it_gets_no_further(transactional_db, settings, step, status):
    settings.SAMR_JOB_TIMEOUT = 0.5
    job, over = Job.objects.create(task=Task.TRAIN), threading.Event()

    def work(claim):
        for turn in range(30):
            claim.report(turn * step, "Downloading")
            over.wait(0.02)
        claims.fail_hung_jobs()

    claims.perform_job(job.pk, work)

    job.refresh_from_db()
    assert job.status == status
    assert ("no further than “Downloading”" in job.message) == (status == "failed")


@pytest.mark.once
def test_a_worker_fails_a_hung_job_and_starts_afresh(tmp_path):
    product = Product(tmp_path, SAMR_JOB_TIMEOUT="5", SAMR_WORKER_TIMEOUT="5")
    product.migrate()
    hanging = (
        "import django, os, time; os.environ['DJANGO_SETTINGS_MODULE'] = 'samr_platform.settings'; "
        "django.setup(); from annotation.services.datasets import datasets; "
        "datasets.clean_up = lambda claim: time.sleep(600); "
        "from samr_platform.cli import main; main()"
    )
    options = product.options
    product.options = lambda words: (
        options(words) | {"args": [sys.executable, "-c", hanging, *words]}
    )
    database = sqlite3.connect(product.home / "samr.sqlite3", isolation_level=None)
    database.execute(
        "INSERT INTO annotation_job (task, status, progress, message, attempts) "
        "VALUES ('samr.clean_up', 'queued', 0, '', 0)"
    )
    try:
        worker = product.launch("worker", "--jobs=long", SAMR_LOG_LEVEL="INFO")
        eventually(lambda: worker.log.read_text().count("Ready for long jobs") == 2)

        assert database.execute("SELECT status FROM annotation_job").fetchall() == [("failed",)]
        assert database.execute("SELECT name FROM annotation_pulse").fetchall() == [("long",)]
    finally:
        database.close()
        product.stop()


def test_the_brokers_file_keeps_only_what_a_worker_can_still_use(tmp_path):
    file = tmp_path / "broker.sqlite3"
    with Celery(broker="embedded://localhost", set_as_current=False, fixups=[]) as app:
        app.conf.broker_transport_options = {"file": file}
        for name, seconds in ("delivered", 60), ("expired", -5), ("waiting", 60):
            padding = "" if name == "waiting" else "x" * 300_000
            app.send_task(name, [padding], queue="jobs", expires=seconds)
        with app.connection_for_read() as reader:
            reader.default_channel.basic_get("jobs", no_ack=True)

    broker.purge(file)

    left = sqlite3.connect(file).execute("SELECT payload FROM message").fetchall()
    assert [json.loads(payload)["headers"]["task"] for (payload,) in left] == ["waiting"]
    assert file.stat().st_size < 100_000


@pytest.mark.parametrize(
    ("host", "url", "exposed"),
    [
        ("127.0.0.1", "", False),
        ("0.0.0.0", "", True),
        ("192.0.2.7", "", True),
        ("0.0.0.0", "https://votes.example.org", False),
        ("0.0.0.0", "http://localhost:8000", False),
        ("127.0.0.1", "http://lab.example.org", True),
    ],
)
def test_a_link_over_plain_http_comes_with_what_that_means(
    db, settings, capsys, monkeypatch, host, url, exposed
):
    monkeypatch.setattr("annotation.management.commands.admin_link.migrate", lambda: None)
    settings.SAMR_ADDRESS = Address(host, 8000, url)

    call_command("admin_link")

    assert ("plain HTTP" in capsys.readouterr().err) == exposed

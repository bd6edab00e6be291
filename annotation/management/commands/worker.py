import faulthandler
import logging
import os
import signal
import sys
import warnings
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error as DatabaseError

from annotation.management.base import SamrCommand
from annotation.management.serving import WORKERS, supervising
from annotation.services.operations.claims import fail_hung_jobs, release_claims
from annotation.services.operations.health import beat
from annotation.services.operations.queues import LENGTHS, prepare_queues, queue_name
from annotation.services.operations.schema import require_migrated
from annotation.tasks import keep_doing
from modeling.common.errors import InputError
from samr_platform.celery import app
from samr_platform.supervisor import stop_with_supervisor

logger = logging.getLogger(__name__)

_LOCK_SECONDS = 120  # more than a look at the jobs can spend waiting for the database


def _stop_now(*_: object, **__: object) -> None:
    """Celery would wait for jobs in progress. They are safe to drop, and start again later."""
    try:
        release_claims()
    finally:
        os._exit(0)


def _watch(length: str) -> None:
    # This timer needs no GIL, so it also ends a process that a hung library has frozen whole.
    faulthandler.dump_traceback_later(settings.SAMR_JOB_TIMEOUT + _LOCK_SECONDS, exit=True)
    if fail_hung_jobs():
        faulthandler.dump_traceback()  # where it hung
        with suppress(DatabaseError):
            release_claims()
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    beat(length)


def _keep_our_logging(**_: object) -> None:
    """With no receiver of this signal, Celery adds handlers that would not hide secrets."""


class Command(SamrCommand):
    help = "Run only the Celery workers: one for short jobs, and one for long ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)
        parser.add_argument("--jobs", choices=LENGTHS, help="Run one of the two.")
        parser.add_argument(
            "--threads", type=int, default=2, help="Jobs that each does at once. Default: 2."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["threads"] < 1:
            raise InputError("--threads must be 1 or more.")
        if options["supervised"]:
            stop_with_supervisor()
        else:
            require_migrated()
            prepare_queues()
        if options["jobs"]:
            _work(options["jobs"], options["threads"])
        else:
            with supervising([f"{one} --threads={options['threads']}" for one in WORKERS]) as both:
                both.wait_until(lambda: False)


def _work(length: str, threads: int) -> None:
    # Its advice, a --uid option, is not one that this command has.
    warnings.simplefilter("ignore", SecurityWarning)
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every page
    signals.setup_logging.connect(_keep_our_logging)
    signals.worker_shutting_down.connect(_stop_now)

    @signals.worker_ready.connect
    def ready(**_: object) -> None:
        signal.signal(signal.SIGTERM, _stop_now)  # Celery's handler would announce a warm shutdown
        keep_doing(lambda: _watch(length))
        logger.info("Ready for %s jobs", length)

    # Threads suit kernels that release the GIL.
    worker = app.Worker(
        queues=[queue_name(length)],
        pool_cls="threads",
        concurrency=threads,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    raise SystemExit(worker.exitcode)

import os
import warnings

from celery import signals
from celery.exceptions import SecurityWarning

from annotation.management.child import ChildCommand
from annotation.services.claims import release_claims
from samr_platform.celery import app


def _stop_now(**_: object) -> None:
    """Celery would wait for jobs in progress. They are safe to drop, and start again later."""
    release_claims()
    os._exit(0)


class Command(ChildCommand):
    help = "Run only a Celery worker."

    def run(self) -> None:
        # Its advice, a --uid option, is not one that this command has.
        warnings.simplefilter("ignore", SecurityWarning)
        signals.worker_shutting_down.connect(_stop_now)
        # Threads suit kernels that release the GIL. Two keep a short job from waiting for a fit.
        worker = app.Worker(
            pool_cls="threads",
            concurrency=2,
            loglevel="WARNING",
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        worker.start()
        raise SystemExit(worker.exitcode)

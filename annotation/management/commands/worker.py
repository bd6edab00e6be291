import warnings

from celery.exceptions import SecurityWarning

from annotation.management.child import ChildCommand
from samr_platform.celery import app


class Command(ChildCommand):
    help = "Run only a Celery worker."

    def run(self) -> None:
        # Its advice, a --uid option, is not one that this command has.
        warnings.simplefilter("ignore", SecurityWarning)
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

"""The reader's cache in the database, and the sharing of a large run's reading among workers."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from django.db import connection, transaction

from annotation.models import Job, Ranking, Reading, Review, Run
from annotation.services.operations.jobs import send_message
from annotation.services.operations.queues import LONG
from modeling.common.batches import batched
from modeling.common.progress import Progress
from modeling.reader.reading import Reader
from modeling.schemes import DEFAULT_SCHEME
from modeling.schemes.learned.names import learned_name

logger = logging.getLogger(__name__)

HELP_TO_READ = "samr.help_to_read"
REVIEWS_A_SHARE = 2500
_MOST_HELPERS = 16
_ROWS_A_STATEMENT = 900


@dataclass(frozen=True)
class _DatasetCache:
    """Plain SQL: building model instances would cost more than skimming a passage again."""

    dataset_id: int

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with connection.cursor() as cursor:
            for some in batched(keys, _ROWS_A_STATEMENT):
                cursor.execute(
                    f'SELECT "key", content FROM {Reading._meta.db_table}'
                    f' WHERE dataset_id = %s AND "key" IN ({", ".join(["%s"] * len(some))})',
                    [self.dataset_id, *some],
                )
                found |= {bytes(key): bytes(content) for key, content in cursor.fetchall()}
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        # In one order, so that two workers with the same passages cannot deadlock.
        for some in batched(sorted(entries.items()), _ROWS_A_STATEMENT):
            with transaction.atomic(), connection.cursor() as cursor:
                # A dataset that has gone takes no more rows.
                cursor.executemany(
                    f'INSERT INTO {Reading._meta.db_table} (dataset_id, "key", content)'
                    " SELECT id, %s, %s FROM annotation_dataset WHERE id = %s AND published"
                    " ON CONFLICT DO NOTHING",
                    [(key, content, self.dataset_id) for key, content in some],
                )


def reader_of(dataset_id: int) -> Reader:
    return Reader(_DatasetCache(dataset_id))


def read_with_helpers(run: Run, on_progress: Progress) -> None:
    """Invites other workers to read the run's new reviews, and takes its own turns.

    Nobody waits for a helper. What a slow or dead one has left, the ranking reads for itself.
    """
    if not any(name == DEFAULT_SCHEME or learned_name(name) for name in run.schemes):
        return
    ranked = Ranking.objects.filter(run__dataset=run.dataset_id, by_reader=True, published=True)
    cached = Reading.objects.filter(dataset=run.dataset_id).exists()  # not after a restore
    seen = max(ranked.values_list("run__last_import", flat=True), default=0) if cached else 0
    new = Review.up_to(run.last_import_id).filter(source__dataset=run.dataset_id, source__gt=seen)
    shares = new.count() // REVIEWS_A_SHARE
    if shares < 2:
        return
    Run.objects.filter(pk=run.pk).update(shared_up_to=new.earliest("pk").pk - 1)
    for _ in range(min(shares, _MOST_HELPERS)):
        send_message(HELP_TO_READ, run.job_id, LONG)
    take_shares(run.job_id, lambda done: on_progress("Reading reviews", min(done / shares, 1)))


def take_shares(job_id: int, on_share: Callable[[int], None] = lambda done: None) -> None:
    """Reads shares into the cache until none is left, or the run stops."""
    running = Run.objects.filter(
        job=job_id, job__status=Job.Status.RUNNING, shared_up_to__isnull=False
    )
    done = 0
    while run := running.only("dataset", "last_import", "shared_up_to").first():
        rest = Review.up_to(run.last_import_id).filter(
            source__dataset=run.dataset_id, pk__gt=run.shared_up_to
        )
        if not (share := dict(rest.order_by("pk").values_list("pk", "text")[:REVIEWS_A_SHARE])):
            return
        if Run.objects.filter(pk=run.pk, shared_up_to=run.shared_up_to).update(
            shared_up_to=max(share)
        ):
            reader_of(run.dataset_id).read(list(share.values()))
            logger.info("Job %s: read a share of %s reviews", job_id, len(share))
            on_share(done := done + 1)

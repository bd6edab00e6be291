"""Large writes, in transactions short enough that they never hold up a vote."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

_BATCH_ROWS = 5000
_MOST_PARAMETERS = 999  # in older builds of SQLite
# SQLite has one writer and no queue: a vote gets in only if it happens to ask between batches.
# So the gap after a batch is at least this share of the batch's time.
_REST = 0.5

Batch = Callable[[], AbstractContextManager[Any]]


def insert_rows(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    batch: Batch = transaction.atomic,
) -> None:
    """Insert plain tuples. Building model instances would cost several times the write."""
    quote, width = connection.ops.quote_name, len(columns)
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    marks = f"({', '.join(['%s'] * width)})"
    # Many rows to a statement, since starting one costs more than storing a row.
    step = _MOST_PARAMETERS // width * width
    remaining, rested_at = iter(rows), 0.0
    while cells := list(chain.from_iterable(islice(remaining, _BATCH_ROWS))):
        *full, last = (cells[at : at + step] for at in range(0, len(cells), step))
        if connection.vendor == "sqlite":
            time.sleep(max(0, rested_at - time.monotonic()))
        with batch(), connection.cursor() as cursor:
            began = time.monotonic()
            for group in (full, [last]) if full else ([last],):
                cursor.executemany(start + ", ".join([marks] * (len(group[0]) // width)), group)
            rested_at = time.monotonic() + _REST * (time.monotonic() - began)


def delete_rows(rows: QuerySet[Any], *, batch_rows: int = _BATCH_ROWS) -> None:
    while keys := list(rows.order_by().values_list("pk", flat=True)[:batch_rows]):
        rows.model._base_manager.filter(pk__in=keys).only("pk").delete()

"""Large writes, in transactions short enough that they never hold up a vote."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Model, QuerySet

from modeling.common.batches import batched

MOST_KEYS = 900  # to list in one query
_FEW_ROWS = 25_000  # of one table, which a request may delete itself
_BATCH_ROWS = 5000
_MOST_PARAMETERS = 999  # in older builds of SQLite
# SQLite has one writer and no queue: a vote gets in only if it happens to ask between batches.
# So the gap after a batch is at least this share of the batch's time.
_REST = 0.5

Batch = Callable[[], AbstractContextManager[Any]]


def _rest_until(moment: float) -> None:
    if connection.vendor == "sqlite":
        time.sleep(max(0, moment - time.monotonic()))


@contextmanager
def rest_after() -> Iterator[None]:
    """Around a transaction that is one of many."""
    began = time.monotonic()
    yield
    _rest_until(time.monotonic() + _REST * (time.monotonic() - began))


def insert_rows(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    batch: Batch = transaction.atomic,
    rest: float = _REST,
) -> None:
    """Insert plain tuples. Building model instances would cost several times the write."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    write = _copy if connection.vendor == "postgresql" else _insert
    rested_at = 0.0
    for some in batched(rows, _BATCH_ROWS):
        _rest_until(rested_at)
        with batch(), connection.cursor() as cursor:
            began = time.monotonic()
            write(cursor, target, some)
            rested_at = time.monotonic() + rest * (time.monotonic() - began)


def _insert(cursor: CursorWrapper, target: str, rows: list[Sequence[Any]]) -> None:
    # Many rows to a statement, since starting one costs more than storing a row.
    width, cells = len(rows[0]), list(chain.from_iterable(rows))
    marks, step = f"({', '.join(['%s'] * width)})", _MOST_PARAMETERS // width * width
    *full, last = (cells[at : at + step] for at in range(0, len(cells), step))
    for group in (full, [last]) if full else ([last],):
        values = ", ".join([marks] * (len(group[0]) // width))
        cursor.executemany(f"INSERT INTO {target} VALUES {values}", group)


def _copy(cursor: CursorWrapper, target: str, rows: list[Sequence[Any]]) -> None:
    with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def are_few(tables: Iterable[QuerySet[Any]]) -> bool:
    return not any(rows.order_by()[_FEW_ROWS:].exists() for rows in tables)


def delete_rows(
    rows: QuerySet[Any], *, batch_rows: int = 2000, batch: Batch = transaction.atomic
) -> None:
    """Rows that refer to these go in the same batch, so delete those first if there are many."""
    rested_at = 0.0
    while keys := list(rows.order_by().values_list("pk", flat=True)[:batch_rows]):
        _rest_until(rested_at)
        began = time.monotonic()
        with batch():
            rows.model._base_manager.filter(pk__in=keys).only("pk").delete()
        rested_at = time.monotonic() + _REST * (time.monotonic() - began)

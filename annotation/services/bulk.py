"""Large writes, in transactions short enough that they never hold up a vote."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.models import Model, QuerySet

_BATCH_ROWS = 5000
_MOST_PARAMETERS = 999  # in older builds of SQLite
# SQLite has one writer and no queue: a vote gets in only if it happens to ask between batches.
# So the gap after a batch is at least this share of the batch's time.
_REST = 0.5

Batch = Callable[[], AbstractContextManager[Any]]


class _Pace:
    """Leaves SQLite's lock free for a while between batches."""

    _rested_at = 0.0

    @contextmanager
    def writing(self, batch: Batch) -> Iterator[None]:
        if connection.vendor == "sqlite":
            time.sleep(max(0, self._rested_at - time.monotonic()))
        with batch():
            began = time.monotonic()
            yield
            self._rested_at = time.monotonic() + _REST * (time.monotonic() - began)


def insert_rows(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    batch: Batch = transaction.atomic,
) -> None:
    """Insert plain tuples. Building model instances would cost several times the write."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    write = _copy if connection.vendor == "postgresql" else _insert
    remaining, pace = iter(rows), _Pace()
    while some := list(islice(remaining, _BATCH_ROWS)):
        with pace.writing(batch), connection.cursor() as cursor:
            write(cursor, target, some)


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


def delete_rows(rows: QuerySet[Any], *, batch_rows: int = _BATCH_ROWS // 2) -> None:
    """Rows that refer to these go in the same batch, so delete those first if there are many."""
    pace = _Pace()
    while keys := list(rows.order_by().values_list("pk", flat=True)[:batch_rows]):
        with pace.writing(transaction.atomic):
            rows.model._base_manager.filter(pk__in=keys).only("pk").delete()

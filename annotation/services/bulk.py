"""Large writes, in transactions short enough that they never hold up a vote."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

_BATCH_ROWS = 5000

Batch = Callable[[], AbstractContextManager[Any]]


def insert_rows(
    model: type[Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    batch: Batch = transaction.atomic,
) -> None:
    """Insert plain tuples. Building model instances would cost several times the write."""
    quote = connection.ops.quote_name
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) "
        f"VALUES ({', '.join(['%s'] * len(columns))})"
    )
    remaining = iter(rows)
    while some := list(islice(remaining, _BATCH_ROWS)):
        with batch(), connection.cursor() as cursor:
            cursor.executemany(statement, some)


def delete_rows(rows: QuerySet[Any], *, batch_rows: int = _BATCH_ROWS) -> None:
    while keys := list(rows.order_by().values_list("pk", flat=True)[:batch_rows]):
        rows.model._default_manager.filter(pk__in=keys).only("pk").delete()

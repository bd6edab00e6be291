import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction

# Threads that queue here wake at once. Left to SQLite, they would sleep and try again.
_sqlite_writer = threading.RLock()


def first_row(statement: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()


def execute(statement: str, *values: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


@contextmanager
def study_locked(study_id: int, *, revising: bool) -> Iterator[None]:
    """A transaction in which nothing else changes the study's status, people, holds or votes."""
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        statement = "UPDATE annotation_study SET revision = revision + %s WHERE id = %s"
        execute(statement, int(revising), study_id)
        yield

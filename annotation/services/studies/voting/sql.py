import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.db import connection, transaction


def first_row(statement: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchone()


def execute(statement: str, *values: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)


@contextmanager
def _turn_to_write() -> Iterator[None]:
    """Processes that queue here wake at once. Left to SQLite, they would sleep and try again."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    # The folder, because closing the file itself would drop SQLite's own locks on it.
    folder = os.open(Path(connection.settings_dict["NAME"]).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(folder, fcntl.LOCK_UN)  # a child that forked meanwhile would keep it
        os.close(folder)


@contextmanager
def study_locked(study_id: int, *, revising: bool) -> Iterator[None]:
    """A transaction in which nothing else changes the study's status, people, holds or votes."""
    with _turn_to_write(), transaction.atomic():
        statement = "UPDATE annotation_study SET revision = revision + %s WHERE id = %s"
        execute(statement, int(revising), study_id)
        yield

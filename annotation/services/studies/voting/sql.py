"""A study's lock, and the statements that run under it.

They go straight to the driver, as Django's cursor takes longer than most of them.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

_locked: ContextVar[BaseDatabaseWrapper] = ContextVar("the database, while a study is locked")


def execute(statement: str, *values: Any) -> Any:
    database = _locked.get()
    if database.vendor == "sqlite":
        statement = statement.replace("%s", "?")
    return database.connection.execute(statement, values)


def first_row(statement: str, *values: Any) -> Any:
    return execute(statement, *values).fetchone()


@contextmanager
def _turn_to_write(database: BaseDatabaseWrapper) -> Iterator[None]:
    """Processes that queue here wake at once. Left to SQLite, they would sleep and try again."""
    if database.vendor != "sqlite" or database.in_atomic_block:
        yield
        return
    # The folder, because closing the file itself would drop SQLite's own locks on it.
    folder = os.open(Path(database.settings_dict["NAME"]).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(folder, fcntl.LOCK_UN)  # a child that forked meanwhile would keep it
        os.close(folder)


@contextmanager
def study_locked(study_id: int, *, revising: bool) -> Iterator[None]:
    """A transaction in which nothing else changes the study's status, people, holds or votes."""
    database = connections[DEFAULT_DB_ALIAS]
    with _turn_to_write(database), transaction.atomic(), database.wrap_database_errors:
        before = _locked.set(database)
        try:
            statement = "UPDATE annotation_study SET revision = revision + %s WHERE id = %s"
            execute(statement, int(revising), study_id)
            yield
        finally:
            _locked.reset(before)

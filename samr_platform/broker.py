"""The broker that needs no server: a Kombu transport on a SQLite file of its own."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual

_MOST_FREE_PAGES = 64
_TABLE = "CREATE TABLE IF NOT EXISTS message (id INTEGER PRIMARY KEY, queue TEXT, payload TEXT)"


def _opened(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)
    database.execute(_TABLE)
    return database


class Channel(virtual.Channel):
    @cached_property
    def _database(self) -> sqlite3.Connection:
        return _opened(self.connection.client.transport_options["file"])

    def _put(self, queue: str, message: Any, **_: Any) -> None:
        insert = "INSERT INTO message (queue, payload) VALUES (?, ?)"
        self._database.execute(insert, [queue, json.dumps(message)])

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """It reads before it writes, so that an idle worker takes no lock from a sender."""
        oldest = "SELECT id, payload FROM message WHERE queue = ? ORDER BY id LIMIT 1"
        for row in self._database.execute(oldest, [queue]).fetchall():
            # SQLite may have given the id to another message since.
            taken = self._database.execute("DELETE FROM message WHERE id = ? AND payload = ?", row)
            if taken.rowcount:
                return json.loads(row[1])
        raise Empty

    def _size(self, queue: str) -> int:
        count = "SELECT count(*) FROM message WHERE queue = ?"
        return self._database.execute(count, [queue]).fetchall()[0][0]

    def close(self) -> None:
        super().close()
        if database := vars(self).pop("_database", None):
            database.close()


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    connection_errors = (sqlite3.OperationalError,)
    polling_interval = 0.05  # the default of a second would be most of a small job's time


def purge(file: Path) -> None:
    """Expired messages would otherwise stay until a worker takes them."""
    expired = "datetime(json_extract(payload, '$.headers.expires')) < datetime(?)"
    with closing(_opened(file)) as broker:
        broker.execute(f"DELETE FROM message WHERE {expired}", [datetime.now(UTC).isoformat()])
        if broker.execute("PRAGMA freelist_count").fetchone()[0] > _MOST_FREE_PAGES:
            broker.execute("VACUUM")

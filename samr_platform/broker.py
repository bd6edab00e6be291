"""The broker that needs no server: Kombu's SQLite queue, in a file of its own."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from kombu.transport import sqlalchemy

_MOST_FREE_PAGES = 64


class Transport(sqlalchemy.Transport):
    # The default of a second would be most of a small job's time, and as a transport option it
    # would be passed on to SQLAlchemy, which refuses it.
    polling_interval = 0.1


def purge(file: Path) -> None:
    """Kombu keeps delivered messages for ever, and expired ones until a worker takes them."""
    spent = "NOT visible OR datetime(json_extract(payload, '$.headers.expires')) < datetime(?)"
    with closing(sqlite3.connect(file, isolation_level=None)) as broker:
        broker.execute(f"DELETE FROM kombu_message WHERE {spent}", [datetime.now(UTC).isoformat()])
        if broker.execute("PRAGMA freelist_count").fetchone()[0] > _MOST_FREE_PAGES:
            broker.execute("VACUUM")

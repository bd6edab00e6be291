"""What a network made of each text, by a hash of both. The text itself is never stored.

A cache only saves time: whatever goes wrong with it, the text is read again.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Protocol, TypeVar
from zlib import crc32

from platformdirs import user_cache_path

from modeling.common.batches import batched

logger = logging.getLogger(__name__)

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_KEYS_A_QUERY = 500

Text = TypeVar("Text")


class Cache(Protocol):
    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The entries that it has."""

    def put(self, entries: Mapping[bytes, bytes]) -> None: ...


def cache_key(fingerprint: bytes, text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), key=fingerprint, digest_size=16).digest()


def through_cache(
    cache: Cache, key_of: Mapping[Text, bytes], read: Callable[[list[Text]], Iterable[bytes]]
) -> dict[Text, bytes]:
    """Each text's entry. Those that the cache lacks are read together, and stored."""
    known = cache.get(list(key_of.values())) if key_of else {}
    if new := [text for text, key in key_of.items() if key not in known]:
        fresh = dict(zip(map(key_of.__getitem__, new), read(new), strict=True))
        cache.put(fresh)
        known |= fresh
    return {text: known[key] for text, key in key_of.items()}


def cache_file() -> Path:
    folder = os.environ.get("SAMR_CACHE_DIR") or user_cache_path("samr-platform")
    return Path(folder).expanduser() / "readings.sqlite3"


class DiskCache:
    """A file in the user's cache folder. SQLite's locks keep threads and processes apart."""

    def __init__(self) -> None:
        self._warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self._carrying_on(), closing(_connect()) as database:
            for some in batched(keys, _KEYS_A_QUERY):
                marks = ",".join("?" * len(some))
                rows = database.execute(f"SELECT * FROM reading WHERE key IN ({marks})", some)
                found |= {
                    key: content
                    for key, content, checksum in rows
                    if isinstance(content, bytes) and crc32(key + content) == checksum
                }
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        rows = ((key, content, crc32(key + content)) for key, content in entries.items())
        with self._carrying_on(), closing(_connect()) as database, database:
            database.executemany("REPLACE INTO reading VALUES (?, ?, ?)", rows)

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            if not self._warned:
                logger.warning("Carrying on without the cache %s: %s", cache_file(), error)
            self._warned = True
            if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
                with suppress(OSError):
                    cache_file().unlink()  # so that the next write starts a sound one


def _connect() -> sqlite3.Connection:
    cache_file().parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(cache_file(), timeout=10)
    database.execute("PRAGMA synchronous = OFF")
    database.execute(
        "CREATE TABLE IF NOT EXISTS reading (key BLOB PRIMARY KEY, content BLOB, checksum INTEGER)"
    )
    return database

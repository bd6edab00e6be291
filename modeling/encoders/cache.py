"""Embeddings on disk, by a hash of the model and the text. The text itself is never stored.

The cache only saves time: whatever goes wrong with it, the text is encoded again.
"""

import logging
import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from platformdirs import user_cache_path

from modeling.encoders.base import Vectors

logger = logging.getLogger(__name__)

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def cache_file() -> Path:
    folder = os.environ.get("SAMR_CACHE_DIR") or user_cache_path("samr-platform")
    return Path(folder).expanduser() / "embeddings.sqlite3"


class EmbeddingCache:
    """One connection, for one thread. SQLite's locks keep threads and processes apart."""

    def __init__(self, model_fingerprint: bytes) -> None:
        self._fingerprint = model_fingerprint
        self._file = cache_file()
        self._database: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._file, timeout=10)
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS embedding"
                " (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        return self

    def __exit__(self, *_: object) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def get(self, text: str) -> Vectors | None:
        if not self._database:
            return None
        key = self._key(text)
        try:
            vector, checksum = self._database.execute(
                "SELECT vector, checksum FROM embedding WHERE key = ?", (key,)
            ).fetchone() or (None, None)
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        if not isinstance(vector, bytes) or crc32(key + vector) != checksum:
            return None
        return np.frombuffer(vector, "<f4")

    def put(self, texts: Sequence[str], vectors: Vectors) -> None:
        if not self._database:
            return
        entries = zip(map(self._key, texts), map(bytes, vectors.astype("<f4")), strict=True)
        rows = [(key, vector, crc32(key + vector)) for key, vector in entries]
        try:
            with self._database:
                self._database.executemany("REPLACE INTO embedding VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _key(self, text: str) -> bytes:
        content = text.encode(errors="surrogatepass")
        return blake2b(content, key=self._fingerprint, digest_size=16).digest()

    def _give_up(self, error: Exception) -> None:
        logger.warning("Carrying on without the embedding cache %s: %s", self._file, error)
        self.__exit__()
        if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
            with suppress(OSError):
                self._file.unlink()  # so that the next run starts a sound one

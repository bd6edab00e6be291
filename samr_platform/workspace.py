"""The folder that holds the database, the broker and the secret key."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

DATABASE_FILE = "samr.sqlite3"
KEY_FILE = "secret_key"
_DEMO_FOLDER = "demo"
_SHORTEST_KEY = 50


def use_demo() -> None:
    """Switch this process and its children to the demo's workspace."""
    os.environ["SAMR_DEMO"] = "1"


def is_demo() -> bool:
    return os.environ.get("SAMR_DEMO") == "1"


def database_url() -> str | None:
    # Invented data must never reach a real database.
    return None if is_demo() else os.environ.get("DATABASE_URL") or None


def database_at(url: str) -> dict[str, Any]:
    import dj_database_url

    try:
        database: dict[str, Any] = dict(
            dj_database_url.parse(url, conn_max_age=60, conn_health_checks=True)
        )
    except ValueError as error:
        raise ImproperlyConfigured(
            "DATABASE_URL should look like postgres://USER:PASSWORD@HOST:PORT/NAME, with any "
            "special characters in the password percent-encoded."
        ) from error
    if "postgresql" in str(database["ENGINE"]) and not find_spec("psycopg"):
        raise ImproperlyConfigured('PostgreSQL needs a driver. Run: pip install ".[postgres]"')
    if "postgresql" in str(database["ENGINE"]):
        database["OPTIONS"] = {"connect_timeout": 10, **database.get("OPTIONS", {})}
    return database


def only_demo_exists() -> bool:
    return not (database_url() or _is_in_use(_home())) and _is_in_use(_home() / _DEMO_FOLDER)


def _is_in_use(folder: Path) -> bool:
    # Merely loading the settings, as --help does, leaves an empty file.
    database = folder / DATABASE_FILE
    return database.exists() and database.stat().st_size > 0


def _home() -> Path:
    from platformdirs import user_data_dir

    return Path(os.environ.get("SAMR_HOME") or user_data_dir("samr")).expanduser().resolve()


def _folder() -> Path:
    return _home() / _DEMO_FOLDER if is_demo() else _home()


def open_workspace() -> Path | None:
    """The workspace's folder, created on first use. None if the environment replaces all of it."""
    if database_url() and os.environ.get("REDIS_URL") and os.environ.get("SAMR_SECRET_KEY"):
        return None
    folder = _folder()
    try:
        _home().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        _create_private(folder / KEY_FILE, secrets.token_urlsafe(50))
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {folder} as the workspace ({error.strerror}). "
            "Set SAMR_HOME to a folder that you can write to."
        ) from error
    return folder


def secret_key() -> str:
    key = os.environ.get("SAMR_SECRET_KEY") or (_folder() / KEY_FILE).read_text().strip()
    if len(key) < _SHORTEST_KEY:
        raise ImproperlyConfigured(
            f"The secret key needs {_SHORTEST_KEY} characters or more. "
            "Set SAMR_SECRET_KEY to the output of: openssl rand -hex 32"
        )
    return key


def replace_secret_key(key: str) -> None:
    draft = _folder() / f"{KEY_FILE}.{secrets.token_hex(4)}"
    _create_private(draft, key)
    draft.replace(_folder() / KEY_FILE)


def private_database(name: str) -> Path:
    """SQLite would create the file readable by everyone, and SAMR_HOME may be a shared folder."""
    _create_private(_folder() / name, "")
    return _folder() / name


@contextmanager
def locked(path: Path, *, wait: bool) -> Iterator[bool]:
    """Whether this process got the lock. The system frees it however the process ends."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
        held = False
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        yield held


def _create_private(path: Path, content: str) -> None:
    if path.exists():
        return
    # Linking a finished file means that processes which start together all read the same one.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(content)
        draft.flush()
        os.link(draft.name, path)

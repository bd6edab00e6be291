import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from annotation.services.operations.backups.tables import write_table
from annotation.services.operations.schema import applied_migrations, tables_after
from modeling.common.errors import InputError
from samr_platform.workspace import KEY_FILE

FORMAT, MANIFEST = 1, "manifest.json"


def save_backup(path: Path) -> int:
    """Returns the number of rows. The file appears whole or not at all, for its owner alone."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a backup never overwrites. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                rows = _write(file)
                file.flush()
                os.fsync(file.fileno())
            path.touch(exist_ok=False)  # fails if another backup took the name meanwhile
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return rows


def _write(file: IO[bytes]) -> int:
    with _snapshot(), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        migrations = applied_migrations()
        if not migrations:
            raise InputError("There is nothing to back up here. Check SAMR_HOME or DATABASE_URL.")
        rows = {}
        for name, table in tables_after(migrations).items():
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
                rows[name] = write_table(table, member)
        manifest = {
            "format": FORMAT,
            "release": version("samr-platform"),
            "made_at": timezone.now().isoformat(),
            "demo": settings.SAMR_DEMO,
            "migrations": migrations,
            "rows": rows,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        if not os.environ.get("SAMR_SECRET_KEY"):
            archive.writestr(KEY_FILE, settings.SECRET_KEY)
    return sum(rows.values())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Reads see one moment, and hold up no write."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            connection.rollback()

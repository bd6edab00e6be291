import json
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from annotation.models import Job, Pulse
from annotation.services.operations.backups.saving import FORMAT, MANIFEST, save_backup
from annotation.services.operations.backups.tables import read_table
from annotation.services.operations.health import beat
from annotation.services.operations.jobs import REQUEUED, STALE_AFTER
from annotation.services.operations.schema import (
    Table,
    applied_migrations,
    apply_migrations,
    create_tables,
    refuse_newer,
    tables_after,
)
from annotation.services.owners.digests import send_nothing_restored
from annotation.services.owners.overviews import forget_outdated_findings
from modeling.common.errors import InputError
from modeling.files.archives import is_whole
from samr_platform import workspace

# What merely starting a server stores.
_INCIDENTAL = {"django_content_type", "auth_permission", "annotation_adminlink", "annotation_pulse"}


def restore_backup(path: Path, *, replace: bool = False) -> Path | None:
    """All or nothing. Returns the backup that it first made of what it replaced, if anything."""
    manifest = _manifest(path)
    present = tables_after(applied_migrations())
    kept = None
    if any(map(_holds_data, present.values())):
        if not replace:
            raise InputError(
                "This workspace has data, so nothing was changed. Restore into a new SAMR_HOME or "
                "an empty database, or add --replace."
            )
        _refuse_running_jobs(present)
        kept = path.with_name(f"before-restore-{timezone.now():%Y%m%d-%H%M%S}.zip")
        save_backup(kept)

    emptied = _emptied_sqlite if connection.vendor == "sqlite" else _emptied_postgres
    with ZipFile(path) as archive:
        try:
            with emptied(present):
                _load(archive, manifest)
        except (DataError, IntegrityError) as error:
            raise InputError(
                f"The database refused a row of {path}, so nothing was changed: {error}"
            ) from error
        if settings.SAMR_WORKSPACE and workspace.KEY_FILE in archive.namelist():
            workspace.replace_secret_key(archive.read(workspace.KEY_FILE).decode())
    return kept


def _manifest(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if not is_whole(path):
        raise InputError(f"{path} is damaged, unreadable, or not a backup. Nothing was changed.")
    with ZipFile(path) as archive:
        try:
            manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
            manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
            later = manifest["format"] > FORMAT
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} was not made by `samr backup`.") from error
        if later:
            raise InputError(f"{path} comes from a later release. Upgrade SAMR Platform first.")
        refuse_newer(manifest["migrations"], str(path))
        for name in tables_after(manifest["migrations"]):
            if f"tables/{name}.jsonl" not in archive.namelist():
                raise InputError(f"{path} lacks the table {name}. Nothing was changed.")
    if manifest["demo"] != settings.SAMR_DEMO:
        advice = (
            "is the demo's. Add --demo" if manifest["demo"] else "is not the demo's. Drop --demo"
        )
        raise InputError(f"{path} {advice}: invented and real data stay apart.")
    return manifest


def _holds_data(table: Table) -> bool:
    rows = table._base_manager.all()
    if table._meta.db_table == "auth_user":
        rows = rows.exclude(username="admin", password__startswith="!")
    return table._meta.db_table not in _INCIDENTAL and rows.exists()


def _refuse_running_jobs(present: dict[str, Table]) -> None:
    """A job would go on to write by ids that the restored data has given to other rows."""
    jobs = present[Job._meta.db_table]._base_manager
    if jobs.filter(status="running", heartbeat_at__gt=timezone.now() - STALE_AFTER).exists():
        raise InputError("A job is running here. Let it end or stop the worker, then try again.")


@contextmanager
def _emptied_postgres(present: dict[str, Table]) -> Iterator[None]:
    names = [*present, MigrationRecorder.Migration._meta.db_table]
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(
                f"DROP TABLE IF EXISTS {', '.join(map(connection.ops.quote_name, names))}"
            )
        yield


@contextmanager
def _emptied_sqlite(present: dict[str, Table]) -> Iterator[None]:
    """SQLite cannot migrate inside a transaction, so a draft is built, then copied in one."""
    target = connection.settings_dict["NAME"]
    with tempfile.TemporaryDirectory(dir=Path(target).parent, prefix=".restore-") as folder:
        connection.close()
        connection.settings_dict["NAME"] = draft = Path(folder) / "draft.sqlite3"
        try:
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA synchronous=OFF")
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = target
        if present:
            _refuse_running_jobs(present)  # again, as building the draft takes a while
        connection.ensure_connection()
        with closing(sqlite3.connect(draft)) as source:
            source.backup(connection.connection)
        connection.close()


def _load(archive: ZipFile, manifest: dict[str, Any]) -> None:
    tables = create_tables(manifest["migrations"])
    with transaction.atomic(), connection.cursor() as cursor:
        for name, table in _parents_first(tables).items():
            with archive.open(f"tables/{name}.jsonl") as member:
                read_table(table, member)
            if table._base_manager.count() != manifest["rows"][name]:
                raise InputError(f"The backup's table {name} lacks rows. Nothing was changed.")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    _upgrade()
    apply_migrations()
    Job.objects.filter(status=Job.Status.RUNNING).update(**REQUEUED)
    beat(Pulse.RESTORE)
    send_nothing_restored()
    forget_outdated_findings()


def _parents_first(tables: dict[str, Table]) -> dict[str, Table]:
    """While a row lacks its parent, SQLite scans the row's table for each parent inserted."""
    ordered: dict[str, Table] = {}
    seen: set[str] = set()

    def add(table: Table) -> None:
        name = table._meta.db_table
        if name not in seen:
            seen.add(name)
            for field in table._meta.fields:
                if field.remote_field:
                    add(field.remote_field.model)
            ordered[name] = table

    for table in tables.values():
        add(table)
    return ordered


def _upgrade() -> None:
    def settle(step: str, *_: object) -> None:
        # PostgreSQL alters no table while checks of its rows are pending.
        if step == "apply_start" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    targets = executor.loader.graph.leaf_nodes()
    if plan := executor.migration_plan(targets):
        executor.migrate(targets, plan)

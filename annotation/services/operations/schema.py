"""How the database's tables stand against this release's migrations."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from django.core.management import call_command
from django.core.management.commands.migrate import Command as DjangoMigrate
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotation.services.owners.overviews import forget_outdated_findings, outdated_overviews
from modeling.common.errors import InputError
from samr_platform.workspace import locked

Migration = tuple[str, str]  # its app and name
Table = type[models.Model]

# What a migration's SQL adds beyond the models, and the function of it that does so.
_BEYOND_MODELS = {("annotation", "0027_search_index"): "add_index"}
_MIGRATION_LOCK = int.from_bytes(b"samr")  # its key among PostgreSQL's advisory locks


def refuse_newer(migrations: Iterable[Migration], subject: str) -> None:
    known = MigrationLoader(None).disk_migrations
    if unknown := sorted(set(migrations) - set(known)):
        raise InputError(
            f"{subject} comes from a later release (it has the migration {'.'.join(unknown[0])}). "
            "Upgrade SAMR Platform to open it."
        )


def applied_migrations() -> list[Migration]:
    applied = sorted(MigrationLoader(connection).applied_migrations)
    refuse_newer(applied, "The database")
    return applied


def tables_after(migrations: Iterable[Migration]) -> dict[str, Table]:
    state = MigrationLoader(None).project_state(list(migrations))
    found = state.apps.get_models(include_auto_created=True)
    stored = (model for model in found if model._meta.managed and not model._meta.proxy)
    return {model._meta.db_table: model for model in stored}


def create_tables(migrations: Sequence[Migration]) -> dict[str, Table]:
    """In an empty database, what these migrations would leave, in a tenth of their time."""
    tables, recorder = tables_after(migrations), MigrationRecorder(connection)
    recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for table in tables.values():
            if not table._meta.auto_created:
                editor.create_model(table)
        for app, name in migrations:
            if function := _BEYOND_MODELS.get((app, name)):
                getattr(import_module(f"{app}.migrations.{name}"), function)(None, editor)
            recorder.record_applied(app, name)
    return tables


def _missing_migrations() -> tuple[list[Migration], bool]:
    """Those still to apply, and whether that is all of them."""
    executor = MigrationExecutor(connection)
    refuse_newer(applied := executor.loader.applied_migrations, "The database")
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return [(step.app_label, step.name) for step, _ in plan], not applied


@contextmanager
def migrating() -> Iterator[None]:
    """One process at a time, or two that start together would each apply every migration."""
    with _alone():
        applied_migrations()  # refuses a later release's database
        yield
        if not _missing_migrations()[0]:
            forget_outdated_findings()


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with locked(Path(f"{connection.settings_dict['NAME']}.lock"), wait=True):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def apply_migrations() -> None:
    """Where none is missing, it still adds the rows that Django does after migrating."""
    call_command(DjangoMigrate(), verbosity=0)


def migrate() -> None:
    with migrating():
        missing, is_new = _missing_migrations()
        if is_new:
            create_tables(missing)
        if missing:
            apply_migrations()


def require_migrated() -> None:
    """For processes of which several may start at once, and so must not migrate."""
    if _missing_migrations()[0] or outdated_overviews().exists():
        raise InputError("The database is not ready for this release. Run `samr migrate` first.")

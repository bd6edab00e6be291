"""How the database's tables stand against this release's migrations."""

from collections.abc import Iterable

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from annotation.services.owners.overviews import forget_outdated_findings, outdated_overviews
from modeling.common.errors import InputError

Migration = tuple[str, str]  # its app and name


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


def _is_behind() -> bool:
    applied_migrations()
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    if _is_behind():
        call_command("migrate", verbosity=0)
    forget_outdated_findings()


def require_migrated() -> None:
    """For processes of which several may start at once, and so must not migrate."""
    if _is_behind() or outdated_overviews().exists():
        raise InputError("The database is not ready for this release. Run `samr migrate` first.")

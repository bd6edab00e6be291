from typing import Any

from django.core.management.commands import migrate

from annotation.management.base import SamrCommand
from annotation.services.operations.schema import migrating


class Command(SamrCommand, migrate.Command):
    help = "Create or upgrade the database's tables, for `samr web` and `samr worker`."
    requires_system_checks = migrate.Command.requires_system_checks

    def handle(self, *args: Any, **options: Any) -> None:
        if options["plan"] or options["check_unapplied"]:  # these only look
            super().handle(*args, **options)
        else:
            with migrating():
                super().handle(*args, **options)

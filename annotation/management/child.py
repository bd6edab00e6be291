"""The base of the commands that `samr serve` runs as children."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from annotation.management.base import SamrCommand
from annotation.services.operations.schema import require_migrated
from samr_platform.supervisor import stop_with_supervisor


class ChildCommand(SamrCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def run(self, options: dict[str, Any]) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        if options["supervised"]:
            stop_with_supervisor()
        else:
            require_migrated()
        self.run(options)

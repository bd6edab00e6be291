from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import SamrCommand, add_demo_option
from annotation.services.operations.backups.restoring import restore_backup


class Command(SamrCommand):
    help = "Fill an empty workspace from a backup of this or an earlier release, on either engine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="Made by `samr backup`.")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="Replace what the workspace holds, after saving that beside the file.",
        )
        add_demo_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if kept := restore_backup(options["file"], replace=options["replace"]):
            self.say(f"What the workspace held before is in {kept}")
        self.say(f"Restored {options['file']}")

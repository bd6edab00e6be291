from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotation.management.base import SamrCommand, add_demo_option
from annotation.services.operations.backups.saving import save_backup


class Command(SamrCommand):
    help = "Save the workspace as it is at one moment to a new zip file, even while it is in use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=Path(),
            help="A new file, or a folder in which to name one by the time. Default: this folder.",
        )
        add_demo_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        if path.is_dir():
            path /= f"samr-{timezone.now():%Y%m%d-%H%M%S}.zip"
        rows = save_backup(path)
        self.note(f"Saved {rows:,} rows. The file holds reviews and private links, so guard it.")
        self.say(str(path))

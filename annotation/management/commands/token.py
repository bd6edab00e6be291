from argparse import ArgumentParser
from typing import Any

from annotation.management.base import SamrCommand, add_demo_option
from annotation.services.accounts.access import admin_user, issue_token
from annotation.services.operations.schema import migrate


class Command(SamrCommand):
    help = "Print a new API token, to send as `Authorization: Bearer TOKEN`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--name", default="Command line", help="Shown on the API page.")
        parser.add_argument(
            "--read-only", action="store_true", help="Give it a viewer's rights, not an admin's."
        )
        add_demo_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        name, read_only = options["name"][:100], options["read_only"]
        self.say(issue_token(admin_user(), name=name, read_only=read_only))

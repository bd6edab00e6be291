from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.management.base import SamrCommand, add_demo_option
from annotation.services.accounts.access import issue_admin_link
from annotation.services.operations.schema import migrate


class Command(SamrCommand):
    help = "Print a link that sets the admin's password. It works once, within 24 hours."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_demo_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        self.note_plain_http(settings.SAMR_ADDRESS)
        self.say(f"Admin link: {settings.SAMR_ADDRESS.link(issue_admin_link())}")

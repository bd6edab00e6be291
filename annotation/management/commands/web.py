from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.management.base import SamrCommand
from annotation.management.serving import add_address_options, claimed_address
from annotation.services.operations.schema import require_migrated
from samr_platform import web_server


class Command(SamrCommand):
    help = "Run only the web server. Run `samr migrate` first, and `samr worker` beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        require_migrated()
        connection.close()
        with claimed_address(options) as address:
            address.announce(settings.SAMR_WORKSPACE)
            self.note(f"Serving at {address.base_url}/")
            self.note_plain_http(address)
            web_server.serve(address)

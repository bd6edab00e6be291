import os
import signal
import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from waitress.server import BaseWSGIServer

from annotation.management.child import ChildCommand
from annotation.management.serving import add_address_options, chosen_address
from annotation.views.accounts.guard import may_upload
from modeling.files.files import MAX_FILE_BYTES
from samr_platform.address import Address
from samr_platform.large_bodies import guarded_channel

_ROOM_FOR_FORM_FIELDS = 2**20


def _adopt(address: Address) -> None:
    """Settings follow from the address and are loaded already, so a new one needs a new start."""
    address.announce(settings.SAMR_WORKSPACE)
    if address != settings.SAMR_ADDRESS:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], f"--port={address.port}"])


class Command(ChildCommand):
    help = "Run only the web server. Run `samr migrate` first, and `samr worker` beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_address_options(parser)

    def run(self, options: dict[str, Any]) -> None:
        if not options["supervised"]:
            _adopt(chosen_address(options))
            self.note(f"Serving at {settings.SAMR_ADDRESS.base_url}/")
            self.note_plain_http(settings.SAMR_ADDRESS)
        from samr_platform.wsgi import application

        import_module(settings.ROOT_URLCONF)  # now, so that the first visitor does not wait
        # On SystemExit, Waitress lets requests in progress finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        BaseWSGIServer.channel_class = guarded_channel(may_upload)
        waitress.serve(
            application,
            host=settings.SAMR_ADDRESS.host,
            port=settings.SAMR_ADDRESS.port,
            threads=8,
            # Otherwise its loop spins while a thread sends, which halves the votes a second.
            send_bytes=18_000,
            connection_limit=500,
            asyncore_use_poll=True,
            clear_untrusted_proxy_headers=False,  # samr_platform.proxy judges them
            max_request_body_size=MAX_FILE_BYTES + _ROOM_FOR_FORM_FIELDS,
        )

import signal
import sys
from importlib import import_module

import waitress
from django.conf import settings

from annotation.management.child import ChildCommand
from modeling.reading.files import MAX_FILE_BYTES

_ROOM_FOR_FORM_FIELDS = 2**20


class Command(ChildCommand):
    help = "Run only the web server, at the address of the last `samr serve`."

    def run(self) -> None:
        from samr_platform.wsgi import application

        import_module(settings.ROOT_URLCONF)  # now, so that the first visitor does not wait
        # On SystemExit, Waitress lets requests in progress finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        waitress.serve(
            application,
            host=settings.SAMR_ADDRESS.host,
            port=settings.SAMR_ADDRESS.port,
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=MAX_FILE_BYTES + _ROOM_FOR_FORM_FIELDS,
        )

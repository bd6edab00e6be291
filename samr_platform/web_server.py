"""Runs Granian, whose first process only watches the ones that load Django and answer."""

import gc
import multiprocessing
import os
import resource
import socket
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces, Loops
from granian.http import HTTP1Settings
from granian.log import LogLevels

from modeling.common.memory import reuse_freed_memory
from samr_platform import logs
from samr_platform.address import Address, web_process_count
from samr_platform.supervisor import stop_with_supervisor

PROTOCOL: dict[str, Any] = {
    "interface": Interfaces.ASGINL,
    "http": HTTPModes.http1,
    # An idle connection gets as long to start its next request.
    "http1_settings": HTTP1Settings(header_read_timeout=30_000, max_buffer_size=128 * 1024),
    "websockets": False,
}
_MOST_OPEN_FILES = 4096  # of each process, which bounds its connections
_GRACE_SECONDS = 3  # for requests in progress, at a stop
_ROOM_FOR_FORM_FIELDS = 2**20


def serve(address: Address) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    most = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(_MOST_OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    Granian(
        "samr",
        address=address.host if ":" in address.host else socket.gethostbyname(address.host),
        port=address.port,
        **PROTOCOL,
        loop=Loops.asyncio,
        workers=web_process_count(),
        workers_kill_timeout=_GRACE_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig=logs.configuration(),
    ).serve(target_loader=_load, wrap_loader=False)


def serve_under_supervisor() -> None:
    stop_with_supervisor()
    serve(Address.current(None))


def _load() -> Any:
    """Granian's own loader would also import from the current folder."""
    threading.Thread(target=_die_with_parent, daemon=True).start()
    reuse_freed_memory()
    gc.disable()  # loading makes many objects and no garbage
    from samr_platform.wsgi import application

    gateway = guarded(application)
    _warm_up()
    gc.freeze()
    gc.enable()
    return gateway


def _warm_up() -> None:
    """What would otherwise be done while the first visitors wait."""
    from django.db import Error as DatabaseError
    from django.db import connection
    from django.template.loader import get_template
    from django.urls import reverse

    from annotation.api.common.schema import api_schema
    from annotation.services.studies.vote_columns import read_ahead

    reverse("api:schema")
    templates = Path(get_template("page.html").origin.name).parent  # type: ignore[attr-defined]
    for template in templates.rglob("*.html"):
        get_template(str(template.relative_to(templates)))
    api_schema()
    with closing(connection), suppress(DatabaseError):  # pages will name the fault
        read_ahead()


def guarded(application: Any) -> Any:
    from django.db import connection

    from annotation.views.accounts.guard import may_upload
    from modeling.files.files import MAX_FILE_BYTES
    from samr_platform.gateway import Gateway

    return Gateway(
        application,
        may_upload=may_upload,
        most_upload_bytes=MAX_FILE_BYTES + _ROOM_FOR_FORM_FIELDS,
        vote_threads=1 if connection.vendor == "sqlite" else 4,  # SQLite has one writer
    )


def _die_with_parent() -> None:
    """Or, after a SIGKILL, this would share the port with the next server."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

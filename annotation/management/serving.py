"""What the commands that run servers share."""

import socket
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings

from annotation.management.base import SamrCommand
from annotation.services.operations.queues import LENGTHS, prepare_queues
from annotation.services.operations.schema import migrate
from modeling.common.errors import InputError
from samr_platform.address import Address, clean_host, clean_public_url
from samr_platform.supervisor import ChildKeepsFailingError, Supervisor
from samr_platform.workspace import locked

WORKERS = [f"worker --jobs={length}" for length in LENGTHS]
_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def add_address_options(parser: ArgumentParser) -> None:
    usual = Address().with_environment()
    parser.add_argument(
        "--port", type=int, default=usual.port, help="0 takes a free one. Default: %(default)s."
    )
    parser.add_argument(
        "--host",
        default=usual.host,
        help="The address to listen on; 0.0.0.0 lets other machines in. Default: %(default)s.",
    )
    parser.add_argument(
        "--public-url",
        metavar="URL",
        default=usual.public_url,
        help="The address that other people use, for all links.",
    )


@contextmanager
def claimed_address(options: dict[str, Any]) -> Iterator[Address]:
    public_url = clean_public_url(options["public_url"]) if options["public_url"] else ""
    host = clean_host(options["host"])
    with _claimed_port(host, options["port"]) as port:
        yield Address(host, port, public_url)


@contextmanager
def supervising(commands: Sequence[str]) -> Iterator[Supervisor]:
    try:
        with Supervisor(commands) as supervisor:
            yield supervisor
    except ChildKeepsFailingError as error:
        raise InputError(str(error)) from error


@contextmanager
def _only_server() -> Iterator[None]:
    """A second one's workers would take half the jobs, and send digests with its own address."""
    if not (folder := settings.SAMR_WORKSPACE):
        yield
        return
    with locked(folder / "serve.lock", wait=False) as held:
        if not held:
            raise InputError(
                f"A server is already running on the workspace {folder}. "
                "Stop it first, or set SAMR_HOME to another folder."
            )
        yield


class ServingCommand(SamrCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)

    def links(self, supervisor: Supervisor, address: Address) -> list[str]:
        """Finish preparing, and return the lines to print once the site answers."""
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        with _only_server(), claimed_address(options) as address:
            self._serve(address)
        self.note("Stopped.")

    def _serve(self, address: Address) -> None:
        migrate()
        prepare_queues()
        address.announce(settings.SAMR_WORKSPACE)
        with supervising(["web", *WORKERS]) as supervisor:
            links = self.links(supervisor, address)
            supervisor.wait_until(lambda: _answers(address))
            self._welcome(address, links)
            supervisor.wait_until(lambda: False)

    def _welcome(self, address: Address, links: list[str]) -> None:
        lines = [f"Workspace: {settings.SAMR_WORKSPACE}"] if settings.SAMR_WORKSPACE else []
        lines.append(f"Serving at {address.base_url}/")
        if address.needs_proxy:
            lines.append(
                f"It listens on {address.host}:{address.port} only, so that address needs a proxy "
                "or tunnel. For direct connections, add --host 0.0.0.0."
            )
        self.say("\n".join([*lines, *links]))
        self.note_plain_http(address)
        self.say("Press Ctrl-C to stop.")


@contextmanager
def _claimed_port(host: str, port: int) -> Iterator[int]:
    """On Linux, two Granians that both found a port free would share it, and its visitors."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be between 0 and 65535, not {port}.")
    with ExitStack() as held:
        try:
            with socket.create_server((host, port), family=family) as probe:
                ip, port = probe.getsockname()[:2]
            if sys.platform == "linux":  # the kernel frees an abstract name when its holder dies
                held.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0samr {ip} {port}")
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. "
                "Try another --port or --host."
            ) from error
        yield port


def _answers(address: Address) -> bool:
    connection = HTTPConnection(_OWN_ADDRESS.get(address.host, address.host), address.port, 5)
    try:
        connection.request("HEAD", f"{settings.STATIC_URL}icon.svg")
        connection.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
    return True

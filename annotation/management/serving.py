"""The base of `samr serve` and `samr demo`."""

import socket
from argparse import ArgumentParser
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError

from annotation.management.base import SamrCommand
from modeling.errors import InputError
from samr_platform.address import Address, clean_public_url
from samr_platform.supervisor import ChildKeepsFailingError, Supervisor

_OWN_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def migrate() -> None:
    try:
        call_command("migrate", verbosity=0)
    except OperationalError as error:
        raise InputError(f"Cannot use the database: {error}") from error


class ServingCommand(SamrCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=int, default=Address.port, help="0 takes a free one. Default: 8000."
        )
        parser.add_argument(
            "--host",
            default=Address.host,
            help="The address to listen on; 0.0.0.0 lets other machines in. Default: 127.0.0.1.",
        )
        parser.add_argument(
            "--public-url", metavar="URL", help="The address that other people use, for all links."
        )

    def links(self, supervisor: Supervisor, address: Address) -> list[str]:
        """Finish preparing, and return the lines to print once the site answers."""
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        public_url = clean_public_url(options["public_url"]) if options["public_url"] else ""
        host = options["host"].strip("[]").lower() or Address.host
        address = Address(host, _usable_port(host, options["port"]), public_url)
        migrate()
        _prepare_broker()
        address.announce(settings.SAMR_WORKSPACE)
        try:
            with Supervisor(["web", "worker"]) as supervisor:
                links = self.links(supervisor, address)
                supervisor.wait_until(lambda: _answers(address))
                self._welcome(address, links)
                supervisor.wait_until(lambda: False)
        except ChildKeepsFailingError as error:
            raise InputError(str(error)) from error
        self.note("Stopped.")

    def _welcome(self, address: Address, links: list[str]) -> None:
        lines = [f"Workspace: {settings.SAMR_WORKSPACE}", f"Serving at {address.base_url}/"]
        if address.needs_proxy:
            lines.append(
                f"It listens on {address.host}:{address.port} only, so that address needs a proxy "
                "or tunnel. For direct connections, add --host 0.0.0.0."
            )
        self.say("\n".join([*lines, *links, "Press Ctrl-C to stop."]))


def _usable_port(host: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be between 0 and 65535, not {port}.")
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error


def _prepare_broker() -> None:
    """Fail early if Redis is away. For SQLite, create the queue before two processes race to."""
    from samr_platform.celery import app

    try:
        with app.connection_for_write() as connection:
            connection.default_channel.queue_declare(settings.CELERY_TASK_DEFAULT_QUEUE)
    except Exception as error:  # each transport has its own errors
        raise InputError(f"Cannot reach the task broker: {error}") from error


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

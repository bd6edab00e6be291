"""What the commands that need Django share. Those for files are in samr_platform.commands."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotation.services.operations.faults import describe_fault
from modeling.common.errors import InputError
from samr_platform.address import Address


class SamrCommand(BaseCommand):
    """Prints an InputError as one line, and keeps Django's general options out of --help."""

    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand.replace("_", "-"), **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except Exception as error:
            if fault := describe_fault(error):
                raise CommandError(f"{fault} ({str(error).strip()})") from error
            raise

    def note(self, message: str) -> None:
        """Say something beside the result, which alone goes to standard output."""
        self.stderr.write(message, style_func=str)

    def note_plain_http(self, address: Address) -> None:
        if address.is_exposed:
            self.note(
                "Warning: this is plain HTTP. Anyone on the network between a browser and this "
                "machine can read or change what passes, passwords and the admin's link included, "
                "and so take over the account. Use it only on a network that you trust. Elsewhere, "
                "put an HTTPS proxy in front, and give its address as --public-url."
            )

    def say(self, message: str) -> None:
        self.stdout.write(message)
        self.stdout.flush()


def add_demo_option(parser: ArgumentParser) -> None:
    # samr_platform.cli acts on it, because the workspace is chosen before settings load.
    parser.add_argument("--demo", action="store_true", help="Use the demo's workspace.")

"""The commands that work on files. Each wraps the Python function of its name.

A command's module has `add_arguments` and `run`, and its docstring is its help. Its options bear
the names of the function's, and are passed on as they are.
"""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from modeling.common.errors import InputError

FILE_COMMANDS = "rank", "changes", "pairs", "evaluate", "items", "opinions", "agreement"


def run_file_command(name: str, arguments: Sequence[str]) -> None:
    from samr_platform.library.calls import UnclearColumn

    command = import_module(f"{__name__}.{name}")
    parser = ArgumentParser(f"samr {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        command.run(**vars(parser.parse_args(arguments)), on_note=_say)
    except UnclearColumn as error:
        option = f"--column {error.field}="
        sys.exit(f"Error: {error.advising(f'{option}COLUMN', option)}")
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def _say(note: str) -> None:
    """The result alone goes to standard output."""
    print(note, file=sys.stderr)

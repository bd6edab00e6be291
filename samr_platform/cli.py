"""The `samr` command."""

import gc
import os
import sys
from contextlib import ExitStack

from samr_platform.commands import FILE_COMMANDS, run_file_command

USAGE = """\
usage: samr COMMAND [options]

The web app
  demo        Serve an invented sample, in a workspace of its own
  serve       Run the web server and the workers
  admin-link  Print a one-time link that sets the admin's password
  token       Print a new API token
  backup      Save the workspace to one file, even while it is in use
  restore     Fill the workspace from a backup

Separate processes, for a deployment
  migrate     Create or upgrade the database's tables
  web         Run the web server alone
  worker      Run the workers alone

Files, with no server or database
  rank        Rank each venue's reviews, most unexpected first
  changes     List each venue's incidents since a date, and what changed
  pairs       List the review pairs on which two schemes disagree most
  evaluate    Measure the schemes on pseudo-venues, or against grades
  items       Rank each venue's dishes, or each city's attractions
  opinions    List what each review praises or blames, and its menu line
  agreement   Report vote shares and Bangdiwala's B for a file of votes

`samr COMMAND --help` lists a command's options. Django's own commands work too.
"""
_ACCESS_COMMANDS = {"admin_link", "token"}
_DEMO_COMMANDS = {*_ACCESS_COMMANDS, "backup", "restore"}
_WORKER_NICENESS = 5


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command == "help" and arguments:
        command, arguments = arguments[0], ["--help"]
    if command in ("help", "--help", "-h"):
        print(USAGE, end="")
    elif command == "--version":
        from importlib.metadata import version

        print(version("samr-platform"))
    elif [command, *arguments] == ["web", "--supervised"]:  # which needs no Django of its own
        from samr_platform.web_server import serve_under_supervisor

        serve_under_supervisor()
    else:
        run = _run_on_files if command in FILE_COMMANDS else _run_with_django
        try:
            run(command.replace("-", "_"), arguments)
        except KeyboardInterrupt:
            sys.exit(130)


def _run_on_files(command: str, arguments: list[str]) -> None:
    # These make many small objects, and little garbage worth collecting.
    gc.set_threshold(1_000_000)
    # Idle BLAS threads would spin for 2^28 cycles, on a core that has other work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    with ExitStack() as stack:
        # A guess, as parsing the arguments needs the slow imports. A wrong one does no harm.
        if command in ("rank", "pairs") and any("samr-v" in word for word in arguments):
            from modeling.samr.process import solver_process

            stack.enter_context(solver_process())
        run_file_command(command, arguments)
    gc.freeze()


def _run_with_django(command: str, arguments: list[str]) -> None:
    # Imported here, so that the file commands load none of Django.
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    try:
        _load_settings(command, arguments)
        execute_from_command_line(["samr", command, *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")


def _load_settings(command: str, arguments: list[str]) -> None:
    from samr_platform import workspace

    if command == "demo" or (command in _DEMO_COMMANDS and "--demo" in arguments):
        workspace.use_demo()
    elif command in _ACCESS_COMMANDS and workspace.only_demo_exists():
        print("Using the demo's workspace, as there is no other yet.", file=sys.stderr)
        workspace.use_demo()
    if command in ("web", "worker") and "--supervised" not in arguments:
        os.environ["SAMR_LOG_LEVEL"] = os.environ.get("SAMR_LOG_LEVEL") or "INFO"
    if command == "worker" and any(word.startswith("--jobs") for word in arguments):
        _give_way_to_votes()
    os.environ["DJANGO_SETTINGS_MODULE"] = "samr_platform.settings"
    # Django would hide a fault in the settings behind "Unknown command".
    from samr_platform import settings  # noqa: F401


def _give_way_to_votes() -> None:
    """Linux sets the priority by thread, so this precedes the imports that start some."""
    if os.environ.get("SAMR_NICED") != str(os.getpid()):  # or the worker has restarted itself
        os.nice(_WORKER_NICENESS)
        os.environ["SAMR_NICED"] = str(os.getpid())

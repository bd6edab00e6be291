"""Keeps child processes running, and stops them all together."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

_GRACE_SECONDS = 5
# A child that dies this soon, this many times in a row, will not be cured by another start.
_HEALTHY_AFTER_SECONDS, _MOST_QUICK_DEATHS = 10, 3


class StopRequestedError(Exception):
    """Ctrl-C or SIGTERM arrived."""


class ChildKeepsFailingError(Exception):
    pass


@dataclass
class _Child:
    command: str
    quick_deaths: int = 0
    started: float = field(init=False)
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "samr_platform", *self.command.split(), "--supervised"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,  # see stop_with_supervisor
            # So that Ctrl-C reaches the supervisor alone. With a session each, Linux would share
            # the CPU equally between children, whatever their priority.
            process_group=0,
        )

    def restart_if_dead(self) -> None:
        if self.process.poll() is None:
            return
        quick = time.monotonic() - self.started < _HEALTHY_AFTER_SECONDS
        self.quick_deaths = self.quick_deaths + 1 if quick else 0
        if self.quick_deaths >= _MOST_QUICK_DEATHS:
            raise ChildKeepsFailingError(f"`samr {self.command}` keeps failing. See above.")
        print(f"`samr {self.command}` stopped. Starting it again.", file=sys.stderr)
        self.start()


class Supervisor:
    """Runs each `samr COMMAND [OPTIONS]` for the length of a `with` block."""

    def __init__(self, commands: Sequence[str]) -> None:
        self._commands = commands
        self._children: list[_Child] = []
        self._stop_requested = False

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._request_stop)
        for child in map(_Child, self._commands):
            child.start()
            self._children.append(child)
        return self

    def _request_stop(self, *_: object) -> None:
        self._stop_requested = True

    def wait_until(self, condition: Callable[[], bool]) -> None:
        while not self._stop_requested:
            for child in self._children:
                child.restart_if_dead()
            if condition():
                return
            time.sleep(0.1)
        raise StopRequestedError

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> bool:
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for child in self._children:
            try:
                child.process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                child.process.kill()
                child.process.wait()
        return error_type is StopRequestedError


def stop_with_supervisor() -> None:
    """In a child: stop when the supervisor's pipe closes, which it does even after SIGKILL."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

"""Reads a file in a child process, whose memory and time the system limits.

A few kilobytes of workbook can ask a library for gigabytes, and that library then aborts its
process. No check of ours could foresee every such file.
"""

import errno
import gc
import gzip
import os
import pickle
import resource
import signal
import subprocess
import sys
import zlib
from collections.abc import Callable
from io import BytesIO
from shutil import copyfileobj
from tempfile import TemporaryFile
from threading import Semaphore
from typing import IO, Any, TypeVar, cast

from modeling.common.errors import InputError
from modeling.files.files import MAX_FILE_BYTES, Content, as_file, format_of
from modeling.files.sheets import ParseState

MAX_MEMORY_MB = 800
MAX_SECONDS, MAX_PREVIEW_SECONDS = 300, 30  # of processor time
# Those that wait hold a web server's thread too, so some threads are always left for votes.
_parsing, _parsing_or_waiting = Semaphore(2), Semaphore(6)
_largest_text_read_here = MAX_FILE_BYTES
_LARGEST_GZIP_READ_HERE, _PACKING_OF_TEXT = 2**23, 8
_LEAN = {"OPENBLAS_NUM_THREADS": "1"}
_OUT_OF_MEMORY = (
    f"Reading the file takes more than the limit of {MAX_MEMORY_MB} MB of memory. "
    "If it is a workbook, delete any stray cells far from the table, or save it as CSV."
)

T = TypeVar("T")


def keep_process_responsive() -> None:
    """For a web server. Plain text is otherwise read in place, as it streams."""
    global _largest_text_read_here
    _largest_text_read_here = 2**15


def read_safely(
    read: Callable[[IO[bytes], ParseState], T], content: Content, state: ParseState
) -> T:
    file = as_file(content)
    if text := _text_to_read_here(file):
        return read(text, state)
    if not _parsing_or_waiting.acquire(blocking=False):
        raise OSError(errno.EAGAIN, "Too many files are being read")
    try:
        with _parsing, TemporaryFile() as copy, TemporaryFile() as errors:
            file.seek(0)
            copyfileobj(file, copy)
            copy.flush()
            return _ask_child(read, copy, errors, state)
    finally:
        _parsing_or_waiting.release()


def _text_to_read_here(file: IO[bytes]) -> IO[bytes] | None:
    """Also gzip that unpacks to no more than text does, as a child takes longer than the rest."""
    size = file.seek(0, os.SEEK_END)
    if format_of(file) == "gzip" and size < _LARGEST_GZIP_READ_HERE:
        most = min(size * _PACKING_OF_TEXT, _largest_text_read_here)
        try:
            unpacked = gzip.GzipFile(fileobj=file, mode="rb").read(most + 1)
        except (OSError, EOFError, zlib.error):  # the child will say how it is damaged
            return None
        if not 0 < (size := len(unpacked)) <= most:
            return None
        file = BytesIO(unpacked)
    return file if size <= _largest_text_read_here and format_of(file) == "text" else None


def _ask_child(read: Callable[..., T], file: IO[bytes], errors: IO[bytes], state: ParseState) -> T:
    seconds = MAX_PREVIEW_SECONDS if state.rows_per_sheet else MAX_SECONDS
    task = read, file.fileno(), seconds, state.expected, state.rows_per_sheet, state.spool
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        pass_fds=(file.fileno(), state.spool.descriptor),
        env=os.environ | _LEAN | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as child:
        try:
            with cast(IO[bytes], child.stdin) as request:
                pickle.dump(task, request)
            while isinstance(answer := pickle.load(cast(IO[bytes], child.stdout)), list):
                state.on_progress(*answer)
        except (EOFError, pickle.UnpicklingError):
            answer = None, None
            child.wait()
        finally:
            child.kill()
    result, refusal = answer
    if result is not None:
        return result
    if child.returncode == -signal.SIGXCPU:
        refusal = InputError(f"Reading the file takes more than the limit of {seconds} seconds.")
    elif child.returncode == -signal.SIGABRT:
        refusal = InputError(_OUT_OF_MEMORY)
    errors.seek(0)
    raise refusal or RuntimeError(f"The reader ended with {child.returncode}: {errors.read()!r}")


def _answer_parent() -> None:
    """Sends progress as lists, and then the result and the refusal, of which one is None."""

    def send(message: Any) -> None:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    read, descriptor, seconds, expected, rows, spool = pickle.load(sys.stdin.buffer)
    limits = {"CORE": 0, "CPU": seconds, "DATA": MAX_MEMORY_MB * 2**20}
    for name, limit in limits.items():
        hard = resource.getrlimit(kind := getattr(resource, f"RLIMIT_{name}"))[1]
        if hard == resource.RLIM_INFINITY or limit < hard:
            resource.setrlimit(kind, (limit, hard))
    os.nice(5)
    gc.disable()  # parsing makes next to no cycles, and each search would visit every cell
    state = ParseState(expected, rows, lambda *progress: send(list(progress)), spool=spool)
    try:
        with os.fdopen(descriptor, "rb") as file:
            send((read(file, state), None))
    except (InputError, OSError) as refusal:
        send((None, refusal))
    except MemoryError:
        os.abort()


if __name__ == "__main__":
    _answer_parent()

"""Where a fit runs: in this process, or in one that a command has started for it.

numba takes as long to load as a large file takes to read, and with two processes both go on at
once. Imports are late, so that the process starts before them, and web processes load no numba.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from modeling.common.settings import RankSettings
    from modeling.samr.model import SamrModel
    from modeling.text.corpus import Corpus

_waiting: list[Connection] = []


@contextmanager
def solver_process() -> Iterator[None]:
    """Starts a process that loads the solver, and then does the next `fit`."""
    solver, command = Pipe()
    process = Process(target=_fit_for, args=(command, solver))
    process.start()
    command.close()
    _waiting.append(solver)
    try:
        yield
    finally:
        process.kill()
        process.join()
        _waiting.clear()


def fit(
    corpus: "Corpus", settings: "RankSettings", on_round: Callable[[int, float], None]
) -> "SamrModel":
    if _waiting:
        # If the process has failed, its fault is met again below, where it can be shown.
        with suppress(EOFError, ConnectionError), _waiting.pop() as solver:
            solver.send((replace(corpus, reviews=[]), settings))
            corpus.venue_words  # noqa: B018 - scoring needs it, and this process is now idle
            while isinstance(answer := solver.recv(), tuple):
                on_round(*answer)
            return answer
    from modeling.samr.solver import fit_samr

    return fit_samr(corpus, settings, on_round=on_round)


def _fit_for(command: Connection, solver: Connection) -> None:
    solver.close()  # a fork holds this end too, and would never see the command go
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends it
    with suppress(Exception):
        from modeling.samr.solver import fit_samr, load_kernels

        load_kernels()
        corpus, settings = command.recv()
        command.send(fit_samr(corpus, settings, on_round=lambda *done: command.send(done)))

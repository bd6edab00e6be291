import multiprocessing

import numpy as np
import pytest

from modeling.common.settings import RankSettings
from modeling.samr import process, solver
from modeling.text.corpus import build_corpus
from tests.support.samples import planted_reviews


@pytest.mark.parametrize("killed", [False, True])
def test_the_solvers_process_gives_the_same_fit_and_may_be_lost(killed, monkeypatch):
    corpus = build_corpus(planted_reviews(), stop_words=frozenset(), min_count=1)
    settings, seen = RankSettings(topics=3, rounds=4), []
    expected, before = solver.fit_samr(corpus, settings), set(multiprocessing.active_children())

    with process.solver_process():
        (child,) = set(multiprocessing.active_children()) - before
        if killed:
            child.kill()
        else:
            monkeypatch.delattr(solver, "fit_samr")  # so that it cannot run here
        model = process.fit(corpus, settings, lambda *done: seen.append(done))

    assert not child.is_alive()
    assert seen == list(enumerate(expected.objective, start=1))
    assert all(np.array_equal(one, getattr(model, name)) for name, one in vars(expected).items())

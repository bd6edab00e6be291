"""Tests of a scheme against chance, and against another scheme.

Against chance, the question is how often a shuffled order strays as far from it. The measures are
skewed, so that most shuffles fall below their own mean. A test that assumes symmetry, as a
signed-rank test does, would take that for a finding.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import blake2b
from math import erfc, sqrt

import numpy as np

from modeling.common.arrays import Floats
from modeling.evaluation.correlation import average_ranks

SHUFFLES = 1999
_MOST_CELLS = 2**20
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=SHUFFLES, dtype=np.uint64) | 1
_TOLERANCE = 1e-9
_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13

Shuffled = dict[str, list[float]]  # metric → its mean over the venues, in each shuffle


def shuffle_means(
    venues: Sequence[Mapping[str, float]], measures: Mapping[str, Callable[[Floats], Floats]]
) -> Shuffled:
    """Each venue has grades by id.

    A shuffle gives an id the same score wherever it occurs, as a fixed ranker does, so the test
    also holds over datasets that share reviews.
    """
    totals = np.zeros((len(measures), SHUFFLES))
    for venue in venues:
        keys, grades = _keys(venue), np.array(list(venue.values()))
        step = max(_MOST_CELLS // len(keys), 1)
        for start in range(0, SHUFFLES, step):
            some = slice(start, start + step)
            orders = grades[np.argsort(np.outer(_MULTIPLIERS[some], keys))]  # wraps around 2⁶⁴
            totals[:, some] += [measure(orders) for measure in measures.values()]
    return dict(zip(measures, (totals / len(venues)).tolist(), strict=True))


def _keys(ids: Iterable[str]) -> np.ndarray:
    digests = (blake2b(one.encode(), digest_size=8).digest() for one in ids)
    return np.frombuffer(b"".join(digests), "<u8")


def permutation_p(lead: float, by_luck: Floats) -> float:
    """Two-sided. It is two standard errors high, so that luck in the shuffles cannot flatter it."""
    as_far = np.sum(np.abs(by_luck) >= abs(lead) - _TOLERANCE)
    error = np.sqrt(as_far * (1 - as_far / len(by_luck)))
    return float(min((as_far + 1 + 2 * error) / (len(by_luck) + 1), 1))


def luck_p(lead: float, shuffled: Floats) -> float:
    """How often one shuffle leads another by as much, either way.

    By the normal curve, as a count of the shuffles could not fall far enough to be corrected.
    """
    spread = sqrt(2) * float(np.std(shuffled))
    return erfc(abs(lead) / spread / sqrt(2)) if spread else 0.0


def wilcoxon_p(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided signed-rank test, as SciPy's. None where there is nothing to test.

    SciPy's own takes up to a second for ten values with a tie, and a report has a hundred tests.
    """
    differences = np.round(np.subtract(first, second), 12)  # so that equal values tie
    count, differences = len(differences), differences[differences != 0]
    if count < 2 or not len(differences):
        return None
    ranks = average_ranks(np.zeros(len(differences), np.int64), -np.abs(differences))
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    if count > (_MOST_EXACT if len(set(ranks)) == count else _MOST_EXACT_WITH_TIES):
        return erfc((ranks.sum() / 2 - lesser) / sqrt(np.square(ranks).sum() / 2))
    chances = np.ones(1)  # of each sum of doubled ranks, when the signs are random
    for gap in map(np.zeros, (2 * ranks).astype(int)):
        chances = (np.append(chances, gap) + np.append(gap, chances)) / 2
    return min(2 * float(chances[: int(2 * lesser) + 1].sum()), 1.0)


def student_p(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided paired t-test, for values that are means of many and so near normal."""
    from scipy.special import stdtr

    differences = np.round(np.subtract(first, second), 12)
    if len(differences) < 2 or not differences.any():
        return None
    error = differences.std(ddof=1) / sqrt(len(differences))
    return (
        float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0
    )


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction (1979). A test that could not be made still counts among them."""
    plain = np.array([1.0 if p is None else p for p in p_values])
    order = np.argsort(plain)
    corrected = np.empty(len(plain))
    corrected[order] = np.maximum.accumulate(plain[order] * np.arange(len(plain), 0, -1))
    found = zip(p_values, corrected.clip(max=1).tolist(), strict=True)
    return [None if p is None else value for p, value in found]

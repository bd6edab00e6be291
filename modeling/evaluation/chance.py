"""A permutation test against chance: how often does a shuffled order stray as far from it?

The measures are skewed, so that most shuffles fall below their own mean. A test that assumes
symmetry, as a signed-rank test does, would take that for a finding.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import blake2b

import numpy as np

from modeling.common.arrays import Floats

SHUFFLES = 1999
_MOST_CELLS = 2**20
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=SHUFFLES, dtype=np.uint64) | 1
_TOLERANCE = 1e-9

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

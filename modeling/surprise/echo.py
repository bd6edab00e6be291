"""How much a venue's other reviews already say the same thing."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modeling.arrays import Floats, Ints
from modeling.progress import Progress, ignore_progress

_TYPICAL = 0.3  # the likeness of a review and its nearest neighbours
_MOST_COMPARED = 2000
_BLOCK = 1000
_STEPS = 127


def rounded(directions: Floats) -> NDArray[np.int8]:
    """Whole numbers multiply exactly, so no likeness depends on how BLAS splits its work."""
    return np.rint(directions * _STEPS).astype(np.int8)


def echoes(
    meaning: NDArray[np.int8], venue: Ints, on_progress: Progress = ignore_progress
) -> Floats:
    """Each review's likeness to its nearest neighbours, above the typical. `venue` is sorted."""
    echo = np.zeros(len(venue))
    edges = np.flatnonzero(np.diff(venue, prepend=-1, append=-1)).tolist()
    reported = 0
    for first, last in pairwise(edges):
        # A corpus orders a venue's reviews by checksum, so the first ones are a fair sample.
        others = meaning[first : min(last, first + _MOST_COMPARED)].astype(np.float32)
        for start in range(first, last, _BLOCK):
            if start - reported >= _BLOCK:
                on_progress("Comparing reviews", start / len(venue))
                reported = start
            end = min(start + _BLOCK, last)
            likeness = meaning[start:end].astype(np.float32) @ others.T
            np.fill_diagonal(likeness[:, start - first :], -np.inf)
            echo[start:end] = _nearest(likeness)
    return echo


def _nearest(likeness: NDArray[np.float32]) -> Floats:
    others = likeness.shape[1] - 1
    wanted = min(max(others // 8, 3), 10)
    if not (found := min(wanted, others)):
        return np.zeros(len(likeness))
    nearest = np.partition(likeness, -found, axis=1)[:, -found:].sum(axis=1, dtype=np.float64)
    return (nearest / _STEPS**2 - found * _TYPICAL) / wanted

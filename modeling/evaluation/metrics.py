"""Measures of one venue's ranking. `grades` are its reviews' grades, in rank order.

A review is relevant if its grade is above 0, and a venue needs one such review.
"""

from collections.abc import Sequence

import numpy as np

from modeling.arrays import Floats


def _discounts(count: int) -> Floats:
    return 1 / np.log2(np.arange(count) + 2)


def _discounted(gains: Floats, depth: int) -> float:
    return float((gains[:depth] * _discounts(len(gains[:depth]))).sum())


def ndcg(grades: Floats, depth: int = 5) -> float:
    gains = np.exp2(grades) - 1
    return _discounted(gains, depth) / _discounted(np.sort(gains)[::-1], depth)


def precision(grades: Floats, depth: int = 5) -> float:
    return float(np.mean(grades[:depth] > 0))


def average_precision(grades: Floats) -> float:
    """The paper's eq. 18."""
    places = np.flatnonzero(grades > 0) + 1
    return float(np.mean(np.arange(1, len(places) + 1) / places))


def chance_ndcg(grades: Floats, depth: int = 5) -> float:
    """The exact mean over all orders, as are the two below."""
    gains = np.exp2(grades) - 1
    flat = np.full(len(gains), gains.mean())
    return _discounted(flat, depth) / _discounted(np.sort(gains)[::-1], depth)


def chance_precision(grades: Floats) -> float:
    return float(np.mean(grades > 0))


def chance_average_precision(grades: Floats) -> float:
    count = len(grades)
    other_is_relevant = (np.count_nonzero(grades > 0) - 1) / max(count - 1, 1)
    places = np.arange(1, count + 1)
    return float(np.mean((1 + (places - 1) * other_is_relevant) / places))


def mean_interval(values: Sequence[float] | Floats) -> tuple[float, float] | None:
    """Student's 95% interval for the mean. Give it differences for a paired interval."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    margin = stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values))
    return float(np.mean(values) - margin), float(np.mean(values) + margin)

"""Measures of one venue's ranking. `grades` are its reviews' grades, in rank order.

A review is relevant if its grade is above 0, and a venue needs one such review. Given a row of
grades for each of several orders, a measure gives a figure for each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modeling.common.arrays import Floats


def _discounts(count: int) -> Floats:
    return 1 / np.log2(np.arange(count) + 2)


def _discounted(gains: Floats, depth: int) -> Any:
    first = gains[..., :depth]
    return (first * _discounts(first.shape[-1])).sum(axis=-1)


def _ideal(gains: Floats, depth: int) -> Any:
    return _discounted(-np.sort(-gains), depth)


def ndcg(grades: Floats, depth: int = 5) -> Any:
    gains = np.exp2(grades) - 1
    return _discounted(gains, depth) / _ideal(gains, depth)


def precision(grades: Floats, depth: int = 5) -> Any:
    return np.mean(grades[..., :depth] > 0, axis=-1)


def average_precision(grades: Floats) -> Any:
    """The paper's eq. 18."""
    relevant = grades > 0
    precisions = relevant.cumsum(axis=-1) / np.arange(1, grades.shape[-1] + 1)
    return np.mean(precisions, axis=-1, where=relevant)


def chance_ndcg(grades: Floats, depth: int = 5) -> float:
    """The exact mean over all orders, as are the two below."""
    gains = np.exp2(grades) - 1
    flat = np.full(len(gains), gains.mean())
    return float(_discounted(flat, depth) / _ideal(gains, depth))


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

"""Average ranks and Spearman's ρ for all venues at once."""

import numpy as np

from modeling.common.arrays import Floats, Ints, offsets_of


def average_ranks(group: Ints, scores: Floats) -> Floats:
    """Ranks within each group, 1 for the highest score. Ties share the mean of their ranks."""
    order = np.lexsort((-scores, group))
    groups, values = group[order], scores[order]
    starts_tie = np.ones(len(order), bool)
    starts_tie[1:] = (groups[1:] != groups[:-1]) | (values[1:] != values[:-1])
    tie = np.cumsum(starts_tie) - 1
    place = np.arange(1, len(order) + 1) - offsets_of(np.bincount(group))[groups]
    ranks = np.empty(len(order))
    ranks[order] = (np.bincount(tie, weights=place) / np.bincount(tie))[tie]
    return ranks


def spearman(group: Ints, first_ranks: Floats, second_ranks: Floats, groups: int) -> Floats:
    """Each group's ρ, from average ranks. NaN where either side is constant or empty."""
    middle = (np.bincount(group)[group] + 1) / 2
    first, second = first_ranks - middle, second_ranks - middle
    covariance, first_spread, second_spread = (
        np.bincount(group, weights=product, minlength=groups)
        for product in (first * second, first * first, second * second)
    )
    spread = np.sqrt(first_spread * second_spread)
    return np.divide(covariance, spread, out=np.full(groups, np.nan), where=spread > 0)

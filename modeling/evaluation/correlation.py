"""Average ranks and Spearman's ρ for all venues at once."""

from collections.abc import Iterator, Mapping
from itertools import combinations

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


def correlations(
    group: Ints, scores: Mapping[str, Floats]
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """For every two schemes, each group's ρ over the reviews that both have scored."""
    # Most schemes leave the same reviews unscored, and so are ranked only once or twice.
    known: dict[tuple[str, bytes], np.ndarray] = {}

    def ranks(scheme: str, scored: np.ndarray) -> Floats:
        if (key := (scheme, np.packbits(scored).tobytes())) not in known:
            known[key] = average_ranks(group[scored], scores[scheme][scored]).astype(np.float32)
        return known[key]

    for first, second in combinations(scores, 2):
        scored = ~np.isnan(scores[first]) & ~np.isnan(scores[second])
        rho = spearman(group[scored], ranks(first, scored), ranks(second, scored), group.max() + 1)
        yield (first, second), rho.round(12)

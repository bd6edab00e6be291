"""How much likelier a review is at an unknown venue than at its own."""

import numpy as np

from modeling.common.arrays import Floats, Ints, row_blocks, rows_of

REFITS = 5
STEEPNESS = 3.0  # a review one deviation worse than its venue's mean keeps 5% of its weight
# Without a floor, the last bits of near-equal scores would decide which reviews are trusted.
LEAST_VARIANCE = 1.0


def misfits(
    points: Floats, offsets: Ints, venue_variance: Floats, hint_sum: Floats, hint_weight: Floats
) -> Floats:
    """A log likelihood ratio for each point, in the coordinates of a `Space`.

    Hints are what else is known of each venue, as a weighted sum of points and its total weight.
    """
    venue, starts = rows_of(offsets), offsets[:-1]
    blocks = row_blocks(len(points))
    cost_elsewhere = np.concatenate([_cost(points[rows], 1 + venue_variance) for rows in blocks])

    def against_the_others(weight: Floats) -> Floats:
        sums = np.add.reduceat(weight[:, None] * points, starts) + hint_sum
        others_weight = (np.add.reduceat(weight, starts) + hint_weight)[venue] - weight

        def cost(rows: slice) -> Floats:
            others_sum = sums[venue[rows]] - weight[rows, None] * points[rows]
            uncertainty = 1 / (1 / venue_variance + others_weight[rows, None])
            return _cost(points[rows] - uncertainty * others_sum, 1 + uncertainty)

        return np.concatenate(list(map(cost, blocks))) - cost_elsewhere

    # Outliers of one kind vouch for each other, so the venue is refitted to what suits it best.
    scores = against_the_others(np.ones(len(points)))
    for _ in range(REFITS):
        scores = against_the_others(_weights(scores, offsets))
    return scores


def _cost(residuals: Floats, variance: Floats) -> Floats:
    """The negative log density of each row under a normal, less a constant."""
    return (residuals**2 / variance + np.log(variance)).sum(axis=1) / 2


def _weights(scores: Floats, offsets: Ints) -> Floats:
    venue = rows_of(offsets)

    def venue_mean(values: Floats) -> Floats:
        return (np.bincount(venue, values) / np.diff(offsets))[venue]

    excess = scores - venue_mean(scores)
    deviations = excess / np.sqrt(venue_mean(excess**2) + LEAST_VARIANCE)
    return (1 - np.tanh(STEEPNESS * deviations / 2)) / 2  # the logistic, with no overflow

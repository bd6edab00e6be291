"""Probabilistic linear discriminant analysis: the directions in which venues differ, and how much
likelier a review is at an unknown venue than at its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints, row_blocks, rows_of
from modeling.common.errors import SchemeUnavailableError

DIRECTIONS = 64
# Covariances fitted to the reviews being judged explain their outliers away, so both lean on a
# plain guess. These are the sizes at which an estimate gets half of the most weight it can have.
HALF_TRUST_REVIEWS = 5000
HALF_TRUST_VENUES = 20
MOST_WITHIN_TRUST = 0.4
GUESSED_VENUE_SHARE = 0.2  # of the variance among reviews

_NEGLIGIBLE = 1e-8

Embeddings = NDArray[Any]


@dataclass(frozen=True)
class Space:
    """Coordinates in which a review strays from its venue's mean with a variance of 1."""

    axes: Floats  # embedding dimension × direction
    venue_variance: Floats  # of venues' means, in each direction
    elsewhere: Floats  # venue × direction: the mean of the other venues

    def place(self, vectors: Embeddings, venue: Ints) -> Floats:
        points = -self.elsewhere[venue]
        for rows in row_blocks(len(vectors)):
            points[rows] += vectors[rows] @ self.axes
        return points


def fit_space(vectors: Embeddings, offsets: Ints) -> Space:
    """Venue v has the rows offsets[v]:offsets[v + 1], at least one."""
    reviews, dimensions = vectors.shape
    sizes = np.diff(offsets)
    sums = np.array([own.sum(axis=0, dtype=np.float64) for own in np.split(vectors, offsets[1:-1])])
    means, centre = sums / sizes[:, None], sums.sum(axis=0) / reviews
    # In double precision, all the vectors at once could take gigabytes.
    blocks = (vectors[rows].astype(np.float64) for rows in row_blocks(reviews))
    total = sum(block.T @ block for block in blocks) / reviews - np.outer(centre, centre)
    between = (means - centre).T * sizes @ (means - centre) / reviews
    if np.trace(total) < _NEGLIGIBLE:
        raise SchemeUnavailableError("it needs at least two reviews with different words.")

    trust = MOST_WITHIN_TRUST * reviews / (reviews + HALF_TRUST_REVIEWS)
    sphere = np.eye(dimensions) * np.trace(total) / dimensions
    within = trust * (total - between) + (1 - trust) * sphere
    trust = (len(sizes) - 1) / (len(sizes) - 1 + HALF_TRUST_VENUES)
    between = trust * between + (1 - trust) * GUESSED_VENUE_SHARE * total

    whitening = np.linalg.inv(np.linalg.cholesky(within))
    variance, rotation = np.linalg.eigh(whitening @ between @ whitening.T)
    # A few reviews span few directions, and rounding noise would choose the rest.
    kept = np.flatnonzero(variance > _NEGLIGIBLE)[-DIRECTIONS:]
    axes = whitening.T @ rotation[:, kept]
    # The origin stands in for the venue itself, so that even a lone venue has an "elsewhere".
    elsewhere = (means.sum(axis=0) - means) / len(sizes)
    return Space(axes, variance[kept], elsewhere @ axes)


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

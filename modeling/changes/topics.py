"""Statements as points, in which those about one thing lie close together.

The reader's vectors spend most of their length on what every review talks about, so they are
whitened against the statements at hand. Rare words that two statements share bring them closer.
"""

import numpy as np
from numpy.typing import NDArray

from modeling.changes.records import Statements

Points = NDArray[np.float32]

_SHRINKAGE = 0.3  # of the mean variance, added in every direction
_WORDS_WEIGHT = 0.4  # against the vectors' 1
_BUCKETS = 256  # that stems are hashed into
_MOST_FOR_SPREAD = 4000  # statements


class Topics:
    """Fitted to some statements, with no regard to their dates."""

    def __init__(self, rows: Statements) -> None:
        rows = rows[:: 1 + len(rows) // _MOST_FOR_SPREAD]
        vectors = rows["vector"].astype(np.float64)
        self._centre = vectors.mean(axis=0)
        vectors -= self._centre
        variances, directions = np.linalg.eigh(vectors.T @ vectors / len(rows))
        self._whitening = directions / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1)
        self._stems, self._uses = np.unique(rows["stems"], return_counts=True)
        self._size = len(rows)
        self.language = int(np.bincount(rows["language"]).argmax())  # the commonest

    def rarity(self, stems: NDArray[np.uint32]) -> NDArray[np.float64]:
        """Inverse frequency, smoothed for a small venue. 0 stands for no stem."""
        place = self._stems.searchsorted(stems).clip(max=len(self._stems) - 1)
        uses = self._uses[place] * (self._stems[place] == stems)
        return np.log((self._size + 100) / (uses + 3)) * (stems > 0)

    def points(self, rows: Statements) -> Points:
        """The product of two is the cosine of their vectors, plus some of that of their stems."""
        meanings = _unit((rows["vector"] - self._centre) @ self._whitening)
        points = np.zeros((len(rows), meanings.shape[1] + _BUCKETS), np.float32)
        points[:, _BUCKETS:] = meanings
        distinct, stem, uses = np.unique(rows["stems"], return_inverse=True, return_counts=True)
        weights = _unit(self.rarity(distinct)[stem]) * _WORDS_WEIGHT**0.5
        # A stem that only one statement has could only collide with another.
        row, column = np.nonzero((uses[stem] > 1) & (weights > 0))
        sign, bucket = np.divmod(rows["stems"][row, column] % (2 * _BUCKETS), _BUCKETS)
        points[row, bucket] = weights[row, column] * (1 - 2.0 * sign)
        return points


def to_the_others(pull: Points, own: Points, weights: Points) -> Points:
    """Each point's product with the direction of a weighted sum, which leaves that point out.

    `pull` is its product with the whole sum, and `own` with itself.
    """
    whole = (weights * pull).sum(axis=-1, keepdims=True)
    rest = whole - 2 * weights * pull + weights**2 * own
    return (pull - weights * own) / np.sqrt(rest.clip(min=1e-4))


def _unit(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return rows / np.sqrt(np.square(rows).sum(axis=1, keepdims=True) + 1e-9)

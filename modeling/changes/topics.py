"""Statements as points, in which those about one thing lie close together.

A point joins the reader's vector to the meanings of the statement's words. Both are centred on the
statements at hand, so that what all of them talk about counts for less.
"""

import numpy as np
from numpy.typing import NDArray

from modeling.changes.lexicon import lexicon
from modeling.changes.records import Statements
from modeling.common.arrays import Ints, unit_rows
from modeling.reader.reading import likeness
from modeling.text.language import ENGLISH, READABLE

Points = NDArray[np.float32]

# Against the reader's 1. The lexicon is English, so other words match only letter for letter.
_ENGLISH_WORDS, _OTHER_WORDS = 0.7, 0.2
_FEWEST_CENTRED = 30  # in full, or a handful about one thing would cancel out
_CROWD = 11
VAGUE = 0.7  # a `vagueness`


def points_of(rows: Statements) -> Points:
    """Of length 1, so the product of two is their likeness."""
    meanings = rows["vector"].astype(np.float32) @ lexicon().whitening
    words = unit_rows(lexicon().sums(rows))
    meanings, words = (
        unit_rows(part - part.sum(axis=0) / max(len(rows), _FEWEST_CENTRED))
        for part in (meanings, words)
    )
    weights = np.where(rows["language"] == READABLE.index(ENGLISH), _ENGLISH_WORDS, _OTHER_WORDS)
    words *= np.sqrt(weights * (rows["stems"][:, 0] > 0))[:, None]
    return unit_rows(np.hstack((meanings, words)))


def vagueness(rows: Statements) -> Points:
    """How like each is to "Never again" and its kind."""
    return likeness(rows["vector"], lexicon().vague).max(axis=1)


def highest(values: Points, count: int) -> Ints:
    """The places of each row's, in no order."""
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, -count:]


def in_order(values: Points, count: int) -> Ints:
    """The places of each row's highest, from the highest down."""
    places = highest(values, count)
    return np.take_along_axis(places, (-np.take_along_axis(values, places, 1)).argsort(), 1)


def is_first(reviews: Ints) -> NDArray[np.bool_]:
    """In its row. A review counts once for a group, by its nearest statement."""
    repeats = reviews[:, :, None] == reviews[:, None]
    return ~(repeats & np.tri(reviews.shape[1], k=-1, dtype=bool)).any(axis=2)


def crowding(products: Points) -> Points:
    """Each row's mean over its highest but one. A vague statement is near to everything."""
    return np.sort(products, axis=1)[:, -_CROWD - 1 : -1].sum(axis=1) / _CROWD


def likeness_to_groups(points: Points, members: Ints, weights: Points) -> Points:
    """For each group, every point's product with the direction of its weighted sum.

    A member is left out of the sum that it is compared with.
    """
    sums = (weights[:, None] @ points[members])[:, 0]
    pull, whole = sums @ points.T, np.square(sums).sum(axis=1, keepdims=True)
    inner = np.take_along_axis(pull, members, 1)
    rest = (whole - 2 * weights * inner + weights**2).clip(min=1e-3)
    pull /= np.sqrt(whole.clip(min=1e-3))
    np.put_along_axis(pull, members, (inner - weights) / np.sqrt(rest), 1)
    return pull

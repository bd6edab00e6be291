"""How much a venue's other reviews already say what a sentence says."""

from itertools import pairwise

import numpy as np

from modeling.arrays import Floats, Ints, rows_of
from modeling.reader.reading import Readings, likeness

_NEIGHBOURS = 3
_UNRELATED = 0.3  # the likeness of a neighbour that is missing
_MOST_COMPARED = 6000  # sentences of a venue
_BLOCK = 500


def echoes(readings: Readings, venue: Ints, wanted: Ints) -> Floats:
    """For these sentences, in rising order: the mean likeness of the nearest in other reviews.

    `venue` is of each text, and sorted.
    """
    text, found = rows_of(readings.offsets), np.zeros(len(wanted))
    edges = readings.offsets[np.flatnonzero(np.diff(venue, prepend=-1, append=-1))]
    for (first, last), (begin, stop) in zip(
        pairwise(edges.tolist()), pairwise(np.searchsorted(wanted, edges).tolist()), strict=True
    ):
        # A corpus orders a venue's reviews by checksum, so the first ones are a fair sample.
        others = slice(first, min(last, first + _MOST_COMPARED))
        for start in range(begin, stop, _BLOCK):
            block = slice(start, min(start + _BLOCK, stop))
            own = wanted[block]
            alike = np.full((len(own), others.stop - first + _NEIGHBOURS), _UNRELATED, np.float32)
            np.copyto(
                alike[:, _NEIGHBOURS:],
                likeness(readings.vectors[own], readings.vectors[others]),
                where=text[own, None] != text[others],
            )
            alike.partition(-_NEIGHBOURS, axis=1)
            found[block] = alike[:, -_NEIGHBOURS:].mean(axis=1, dtype=np.float64)
    return found

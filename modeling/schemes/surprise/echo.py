"""How much a venue's other reviews already say what a sentence says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints, rows_of
from modeling.reader.reading import Readings, likeness

_UNRELATED = 0.3  # the least likeness
_MOST_COMPARED = 6000  # sentences of a venue
_BLOCK = 500

Earlier = Mapping[int, NDArray[np.int8]]  # by venue, the vectors of sentences judged before


def copies(texts: Sequence[str], readings: Readings, venue: Ints) -> NDArray[np.bool_]:
    """For each sentence: whether another review of its venue has it word for word."""
    text = rows_of(readings.offsets)
    places = np.column_stack((venue[text], text, readings.start, readings.end)).tolist()
    said = [((own, texts[review][start:end]), review) for own, review, start, end in places]
    reviews = Counter(sentence for sentence, _ in set(said))
    return np.array([reviews[sentence] > 1 for sentence, _ in said], bool)


def echoes(readings: Readings, venue: Ints, wanted: Ints) -> Floats:
    """For these sentences, in rising order: the likeness of the nearest in another review.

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
            alike = likeness(readings.vectors[own], readings.vectors[others])
            found[block] = alike.max(1, initial=_UNRELATED, where=text[own, None] != text[others])
    return found


def earlier_echoes(readings: Readings, venue: Ints, earlier: Earlier) -> Floats:
    """For each sentence: the likeness of the nearest among its venue's latest earlier ones."""
    found = np.zeros(len(readings.start))
    for own, vectors in earlier.items():
        first, last = readings.offsets[np.searchsorted(venue, [own, own + 1])].tolist()
        for start in range(first, last, _BLOCK):
            block = slice(start, min(start + _BLOCK, last))
            alike = likeness(readings.vectors[block], vectors[-_MOST_COMPARED:])
            found[block] = alike.max(1, initial=_UNRELATED)
    return found

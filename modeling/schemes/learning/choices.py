"""Votes as the fit sees them."""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints, row_blocks
from modeling.schemes.learning.traits import Judged


@dataclass(frozen=True)
class Choices:
    """One row for each pair. `base` and `traits` are the first review's less the second's."""

    base: Floats
    traits: Floats
    votes: Ints  # for the first review, and for the second
    venue: Ints

    def where(self, kept: NDArray[np.bool_]) -> "Choices":
        return replace(self, **{name: getattr(self, name)[kept] for name in _ROWS})


_ROWS = [field.name for field in fields(Choices)]


def choices_of(judged: Judged, pairs: Ints, votes: Ints, venue: Ints) -> Choices:
    """`pairs` has two places in the corpus for each pair."""
    first, second = pairs.T
    base = judged.base(first) - judged.base(second)
    blocks = row_blocks(len(pairs))
    traits = np.concatenate([judged.traits(first[b]) - judged.traits(second[b]) for b in blocks])
    return Choices(base, traits, votes, venue)


def joined(parts: list[Choices]) -> Choices:
    rows = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ROWS}
    return Choices(**rows)

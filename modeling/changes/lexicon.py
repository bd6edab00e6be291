"""What word stems mean, for the rare subjects that the reader's short vectors blur.

training/lexicon.py makes the file.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.changes.records import Statements
from modeling.common.arrays import Ints

LEXICON = Path(__file__).with_name("lexicon.npz")
SPARE_ROWS = 2048  # random, so that a stem of another language is like itself and little else


class Lexicon(NamedTuple):
    stems: NDArray[np.uint32]  # English, sorted
    vectors: NDArray[np.int8]  # of each, then the spare rows
    # For the reader's vectors. It shrinks the ways in which wordings of one problem differ.
    whitening: NDArray[np.float32]
    vague: NDArray[np.int8]  # the reader's vectors for complaints about nothing in particular

    def sums(self, rows: Statements) -> NDArray[np.float32]:
        """Of the vectors of each statement's stems. Those that few of them have count for more."""
        stems, which, uses = np.unique(rows["stems"], return_inverse=True, return_counts=True)
        place = self.stems.searchsorted(stems).clip(max=len(self.stems) - 1)
        place = np.where(self.stems[place] == stems, place, len(self.stems) + stems % SPARE_ROWS)
        weighted = self.vectors[place] * (rarity(uses, len(rows)) * (stems > 0))[:, None]
        return sum((weighted[column] for column in which.T[1:]), weighted[which[:, 0]])


def rarity(uses: Ints, statements: int) -> NDArray[np.float32]:
    """Inverse frequency, smoothed for a small venue."""
    return np.log((statements + 100) / (uses + 3), dtype=np.float32)


@cache
def lexicon() -> Lexicon:
    with np.load(LEXICON) as saved:
        return Lexicon(**saved)

"""Array types, and helpers for ragged rows stored as one flat array with offsets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
SmallInts = NDArray[np.int32]  # where there is one for each token

_ROWS_A_BLOCK = 10_000


def offsets_of(lengths: Ints) -> Ints:
    """Row i of the flat array is offsets[i]:offsets[i + 1]."""
    return np.concatenate(([0], np.cumsum(lengths)))


def rows_of(offsets: Ints) -> Ints:
    """The row that each item of the flat array belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def unit_rows(rows: NDArray[Any]) -> NDArray[Any]:
    """A row of zeros stays as it is."""
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-9)[:, None]


def row_blocks(count: int) -> list[slice]:
    """For work on wide rows, whose temporary arrays must stay small."""
    return [slice(start, start + _ROWS_A_BLOCK) for start in range(0, count, _ROWS_A_BLOCK)]


def whole_rows(offsets: Ints, items: int = _ROWS_A_BLOCK) -> list[slice]:
    """Runs of ragged rows, each with about this many items, or more where one row has more."""
    firsts = np.flatnonzero(np.diff(offsets[:-1] // items, prepend=-1)).tolist()
    return list(map(slice, firsts, [*firsts[1:], len(offsets) - 1]))

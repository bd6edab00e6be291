"""Chooses the passages that the encoder reads, within a fixed amount of work."""

import numpy as np

from modeling.arrays import Floats, Ints

# About 2,000 reviews. The encoder is far slower than the quick pass.
BUDGET_BYTES = 350_000
_BYTES_A_CALL = 20  # what a call costs, whatever its text
_MOST_BYTES_READ = 600  # the encoder stops at about this length


def shortlist(passages: list[str], scores: Floats, venue: Ints) -> Ints:
    """Every venue's best, then every venue's second best, and so on. `venue` is sorted."""
    rank = np.empty(len(venue), np.int64)
    rank[np.lexsort((-scores, venue))] = np.arange(len(venue)) - np.searchsorted(venue, venue)
    order = np.lexsort((-scores, rank))

    spent, read = 0, set()
    for row in order.tolist():
        if (passage := passages[row]) not in read:
            spent += min(len(passage.encode(errors="replace")), _MOST_BYTES_READ) + _BYTES_A_CALL
            if spent > BUDGET_BYTES:
                break
            read.add(passage)
    # Copies cost nothing more, and must score alike.
    return np.array([row for row, passage in enumerate(passages) if passage in read], np.int64)

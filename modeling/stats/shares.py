"""Each scheme's share of the decided votes (the paper's Table 7). None means undefined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from modeling.common.arrays import Ints
from modeling.stats.votes import NONE, Votes


@dataclass(frozen=True)
class Tally:
    votes: dict[str, int]  # by scheme
    undecided: int
    share: dict[str, float | None]


def choice_counts(votes: Votes, group: Ints, groups: int) -> Ints:
    """A row for each group: its undecided votes, then its votes for each scheme."""
    width = len(votes.schemes) + 1
    cells = np.bincount(group * width + votes.choice - NONE, minlength=groups * width)
    return cells.reshape(groups, width)


def tallies(votes: Votes) -> tuple[Tally, dict[str, Tally]]:
    """Of all the votes, and of each annotator who has any."""
    counts = choice_counts(votes, votes.annotator, len(votes.annotators))
    rows = zip(votes.annotators, counts.tolist(), strict=True)
    each = {name: _tally(row, votes.schemes) for name, row in rows if any(row)}
    return _tally(counts.sum(axis=0).tolist(), votes.schemes), each


def _tally(counts: list[int], schemes: Sequence[str]) -> Tally:
    undecided, *chosen = counts
    votes, decided = dict(zip(schemes, chosen, strict=True)), sum(chosen)
    share = {scheme: count / decided if decided else None for scheme, count in votes.items()}
    return Tally(votes, undecided, share)


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None

"""Each scheme's share of the decided votes (the paper's Table 7). None means undefined."""

from collections.abc import Iterable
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


def tallies(votes: Votes, *, with_shares: bool = True) -> tuple[Tally, dict[str, Tally]]:
    """Of all the votes, and of each annotator who has any."""
    counts = choice_counts(votes, votes.annotator, len(votes.annotators))
    people = np.flatnonzero(counts.any(axis=1))
    counts = np.vstack([counts.sum(axis=0), counts[people]])
    decided = counts[:, 1:].sum(axis=1)
    shares = (counts[:, 1:] / np.maximum(decided, 1)[:, None]).tolist()
    total, *each = (
        Tally(
            dict(zip(votes.schemes, row[1:], strict=True)),
            row[0],
            dict(zip(votes.schemes, share, strict=True))
            if count and with_shares
            else dict.fromkeys(votes.schemes),
        )
        for row, share, count in zip(counts.tolist(), shares, decided, strict=True)
    )
    return total, {votes.annotators[one]: tally for one, tally in zip(people, each, strict=True)}


def mean_shares(votes: Votes) -> dict[str, float | None]:
    """Every annotator who decided a vote weighs the same."""
    counts = choice_counts(votes, votes.annotator, len(votes.annotators))[:, 1:]
    counts = counts[counts.any(axis=1)]
    columns = (counts / counts.sum(axis=1, keepdims=True)).T.tolist()
    return {s: fmean(c) if c else None for s, c in zip(votes.schemes, columns, strict=True)}


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None

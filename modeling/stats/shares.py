"""Each scheme's share of the decided votes (the paper's Table 7). None means undefined."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from modeling.stats.votes import UNDECIDED


@dataclass(frozen=True)
class Tally:
    votes: dict[str, int]  # by scheme
    undecided: int
    share: dict[str, float | None]


def tally(choices: Iterable[str], schemes: Sequence[str]) -> Tally:
    counts = Counter(choices)
    votes = {scheme: counts[scheme] for scheme in schemes}
    decided = sum(votes.values())
    share = {scheme: count / decided if decided else None for scheme, count in votes.items()}
    return Tally(votes, counts[UNDECIDED], share)


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None

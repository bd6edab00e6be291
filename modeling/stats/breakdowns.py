"""Parts of the votes: by venue or category, by side, by length, and between two schemes."""

from dataclasses import dataclass

import numpy as np

from modeling.common.arrays import Ints
from modeling.stats.intervals import Interval, Rates, rates
from modeling.stats.shares import choice_counts
from modeling.stats.votes import NONE, Votes, busiest, renumbered


@dataclass(frozen=True)
class Rate:
    """Of the decided votes to which it applies."""

    votes: int
    share: float
    interval: Interval

    @property
    def clear(self) -> bool:
        return not self.interval[0] <= 0.5 <= self.interval[1]


@dataclass(frozen=True)
class Matchup:
    scheme: str
    rival: str
    wins: int
    losses: int
    share: float
    interval: Interval


@dataclass(frozen=True)
class Group:
    """A share is of the group's decided votes in which the scheme was on offer."""

    votes: dict[str, int]
    undecided: int
    share: dict[str, float | None]
    share_interval: dict[str, Interval | None]


def preference_for(votes: Votes, marked: Ints) -> Rate | None:
    """How often the marked scheme won: the one on the left, or the one with the longer review."""
    applies = (marked != NONE) & (votes.choice != NONE)
    found = rates((votes.choice == marked)[applies], votes.where(applies))
    interval = found.intervals()[0]
    return Rate(int(found.counts[0]), float(found.share[0]), interval) if interval else None


def head_to_head(votes: Votes, allowance: float = 0) -> list[Matchup]:
    """Every two schemes that met, with the one that is ahead first."""
    count = len(votes.schemes)
    if count < 2:
        return []
    known = votes.decided.where(votes.decided.matchup != NONE)
    met, matchup = renumbered(known.matchup)
    if not len(met):
        return []
    first = np.bincount(matchup, known.choice == known.offered[0]) >= np.bincount(matchup) / 2
    ahead, behind = np.where(first, np.divmod(met, count), np.divmod(met, count)[::-1])
    found = rates(known.choice == ahead[matchup], known, matchup, len(met))
    names = np.array(votes.schemes, object)
    wins = found.hits.astype(np.int64)
    columns = names[ahead], names[behind], wins, found.counts - wins, found.share
    matchups = map(
        Matchup, *(column.tolist() for column in columns), found.intervals(allowance=allowance)
    )
    return sorted(matchups, key=lambda one: (one.scheme, one.rival))


def breakdown(
    votes: Votes, column: str, labels: list[str], schemes: list[str], most: int | None
) -> dict[str, Group]:
    """By `column`, which is "venue" or "category". `most` keeps the groups with the most votes."""
    votes = votes.where(getattr(votes, column) != NONE)
    if most is not None:
        group = getattr(votes, column)
        votes = votes.where(np.isin(group, busiest(group, most)))
    present, group = renumbered(getattr(votes, column))
    if not len(present):
        return {}
    places = [votes.schemes.index(name) for name in schemes]
    counts = choice_counts(votes, group, len(present))[:, np.array([NONE, *places]) + 1].tolist()
    found = _win_rates(votes.decided, places, group[votes.choice != NONE], len(present))
    shares = zip(*(np.ma.masked_invalid(one.share).tolist() for one in found), strict=True)
    intervals = zip(*(one.intervals() for one in found), strict=True)
    return {
        labels[place]: Group(
            dict(zip(schemes, row[1:], strict=True)),
            row[0],
            dict(zip(schemes, share, strict=True)),
            dict(zip(schemes, interval, strict=True)),
        )
        for place, row, share, interval in zip(present, counts, shares, intervals, strict=False)
    }


def _win_rates(votes: Votes, schemes: list[int], group: Ints, groups: int) -> list[Rates]:
    """Each scheme's, in the decided votes that offered it."""
    if len(votes.schemes) == 2:
        # Starting from the first name gives the same last digit in either order of the schemes.
        first = votes.schemes.index(min(votes.schemes))
        found = rates(votes.choice == first, votes, group, groups)
        return [found.opposite(), found] if first else [found, found.opposite()]
    one, other = votes.offered

    def of(scheme: int) -> Rates:
        offered = (one == scheme) | (other == scheme) | (one == NONE)
        offers = votes.where(offered)
        return rates(offers.choice == scheme, offers, group[offered], groups)

    return [of(scheme) for scheme in schemes]

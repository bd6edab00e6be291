"""Parts of the votes: by venue or category, by side, by length, and between two schemes."""

from dataclasses import dataclass

from modeling.arrays import Ints
from modeling.stats.intervals import Interval, Rates, defined, rates
from modeling.stats.shares import choice_counts
from modeling.stats.votes import NONE, Votes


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


def head_to_head(votes: Votes) -> list[Matchup]:
    count = len(votes.schemes)
    if count < 2:
        return []
    known = votes.decided.where(votes.decided.matchup != NONE)
    found = rates(known.choice == known.offered[0], known, known.matchup, count**2)
    return [
        Matchup(
            votes.schemes[matchup // count],
            votes.schemes[matchup % count],
            wins=int(found.hits[matchup]),
            losses=int(found.counts[matchup] - found.hits[matchup]),
            share=float(found.share[matchup]),
            interval=interval,
        )
        for matchup, interval in enumerate(found.intervals())
        if interval
    ]


def breakdown(votes: Votes, column: str, labels: list[str]) -> dict[str, Group]:
    """By `column`, which is "venue" or "category"."""
    votes = votes.where(getattr(votes, column) != NONE)
    counts = choice_counts(votes, getattr(votes, column), len(labels)).tolist()
    found = [
        _win_rates(votes.decided, scheme, column, len(labels))
        for scheme in range(len(votes.schemes))
    ]
    shares = zip(*(map(defined, one.share.tolist()) for one in found), strict=True)
    intervals = zip(*(one.intervals() for one in found), strict=True)
    return {
        label: Group(
            dict(zip(votes.schemes, row[1:], strict=True)),
            row[0],
            dict(zip(votes.schemes, share, strict=True)),
            dict(zip(votes.schemes, interval, strict=True)),
        )
        for label, row, share, interval in zip(labels, counts, shares, intervals, strict=False)
        if any(row)
    }


def _win_rates(votes: Votes, scheme: int, column: str, groups: int) -> Rates:
    first, second = votes.offered
    offers = votes.where((first == scheme) | (second == scheme) | (first == NONE))
    return rates(offers.choice == scheme, offers, getattr(offers, column), groups)

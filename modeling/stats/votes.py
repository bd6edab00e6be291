"""Votes, as the statistics see them."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints

ADAPTIVE = "adaptive"
NONE = -1

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Design:
    """How the votes were collected."""

    sampling: str | None = None  # where known: ADAPTIVE, or else the `pair_choice`
    stop_early: bool = False
    complete_at: int = 1  # the votes that complete a pair
    planned_votes: int | None = None  # fixed before the first vote, where known
    study_pairs: int | None = None  # with those that have no vote
    pair_choice: str | None = None  # "extreme" or "random" disagreements, or pairs "given"

    @property
    def adaptive(self) -> bool:
        """Whether earlier votes chose which schemes met next."""
        return self.sampling == ADAPTIVE

    @property
    def any_moment(self) -> bool:
        """Whether the votes themselves say how many there will be, so no plan can be relied on."""
        return self.stop_early or self.adaptive

    @property
    def watched(self) -> bool:
        """Whether someone could see the results, and end the voting because of them."""
        return self.any_moment or bool(self.planned_votes)


@dataclass(frozen=True)
class Votes:
    """Columns with one entry a vote. Labels go by their places in the lists, or are NONE."""

    schemes: list[str]
    annotators: list[str]
    venues: list[str]
    categories: list[str]

    annotator: Ints
    pair: Ints
    choice: Ints  # the scheme that ranks the chosen review higher; NONE is undecided
    left: Ints  # the scheme whose review was shown first
    right: Ints
    longer: Ints  # the scheme whose review is longer
    venue: Ints
    category: Ints
    excluded: Mask
    serial: Ints  # a later vote has a higher one

    def where(self, keep: Mask) -> "Votes":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        columns = ((field.name, getattr(self, field.name)) for field in fields(self))
        return replace(self, **{n: c.take(kept) for n, c in columns if not isinstance(c, list)})

    def earliest(self, count: int) -> "Votes":
        keep = np.zeros(len(self.serial), bool)
        keep[np.argsort(self.serial, kind="stable")[:count]] = True
        return self.where(keep)

    def between(self, one: int, other: int) -> "Votes":
        """Those that decided between these two schemes."""
        matchup = min(one, other) * len(self.schemes) + max(one, other)
        return self.decided.where(self.decided.matchup == matchup)

    def against(self, one: int) -> list["Votes"]:
        """For each scheme, those that decided between it and this one."""
        first, second = self.decided.offered
        own = self.decided.where((first == one) | (second == one))
        rival = np.add(*own.offered) - one
        return [own.where(rival == other) for other in range(max(len(self.schemes), 2))]

    def wins(self, *, by_pair: bool = False) -> Floats:
        """[i, j]: how often i beat j. `by_pair` has each pair weigh 1, and not each vote."""
        known, count = self.decided.where(self.decided.matchup != NONE), max(len(self.schemes), 2)
        cell = known.choice * count + sum(known.offered) - known.choice
        weights = 1 / np.bincount(known.pair)[known.pair] if by_pair else None
        # Rounded, so that a tie is one in any order of the votes.
        return np.bincount(cell, weights, count**2).reshape(count, count).astype(float).round(9)

    def in_order_of_names(self) -> "Votes":
        """As a file gives them, so that sums over schemes come out the same to the last digit."""
        names = sorted(self.schemes)
        if names == self.schemes:
            return self
        place = np.array([*map(names.index, self.schemes), NONE])
        columns = {n: place[getattr(self, n)] for n in ("choice", "left", "right", "longer")}
        return replace(self, schemes=names, **columns)

    @property
    def decided(self) -> "Votes":
        return self._decided if NONE in self.choice else self

    @cached_property
    def _decided(self) -> "Votes":
        return self.where(self.choice != NONE)

    @cached_property
    def offered(self) -> tuple[Ints, Ints]:
        """Each vote's two schemes, the earlier first. With only two, no sides are needed."""
        if len(self.schemes) <= 2:
            return np.zeros_like(self.choice), np.ones_like(self.choice)
        return np.minimum(self.left, self.right), np.maximum(self.left, self.right)

    @cached_property
    def matchup(self) -> Ints:
        """One number for the two schemes on offer, or NONE."""
        first, second = self.offered
        return np.where(first == NONE, NONE, first * len(self.schemes) + second)


def busiest(column: Ints, most: int) -> Ints:
    """The annotators, venues or the like that have the most votes, in their own order."""
    counts = np.bincount(column)
    return np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))])


def one_a_pair(votes: Votes) -> Mask:
    """Marks one vote of each pair."""
    places, last = np.arange(len(votes.pair)), np.zeros(votes.pair.max(initial=0) + 1, np.int64)
    last[votes.pair] = places
    marked: Mask = last[votes.pair] == places
    return marked


def distinct(column: Ints) -> int:
    return int(np.count_nonzero(np.bincount(column)))


def renumbered(ids: Ints) -> tuple[Ints, Ints]:
    """The different ids in order, and the place of each given one among them."""
    lowest = ids.min() if len(ids) else 0
    present = np.bincount(ids - lowest) > 0
    return np.flatnonzero(present) + lowest, (np.cumsum(present) - 1)[ids - lowest]


def longer_of(first: Ints, second: Ints, gap: Ints | Floats) -> Ints:
    """`gap` is the first review's length less the second's, or NaN."""
    return np.select([gap > 0, gap < 0], [first, second], NONE)

"""Agreement on decided votes: Bangdiwala's B (the paper's eq. 17), Cohen's κ, Krippendorff's α."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from modeling.common.arrays import Floats, Ints
from modeling.stats.shares import mean_of_defined
from modeling.stats.votes import NONE, Votes, busiest, renumbered

# Comparing every two annotators takes annotators² × schemes steps. Past this, the busiest are.
MAX_ANNOTATORS_TIMES_SCHEMES = 8000
_DENSE_FROM = 0.04  # of annotators × pairs, where dense products overtake sparse ones
_CELLS_AT_ONCE = 10**6
_MOST_SHUFFLES, _SHUFFLED_VOTES, _SHUFFLED_PEOPLE = 10, 20_000, 300


class Levels(NamedTuple):
    """B and κ are means over every two annotators. None is undefined."""

    b: float | None
    kappa: float | None
    alpha: float | None


@dataclass(frozen=True)
class Couples:
    """Every two annotators who decided a pair in common. NaN is undefined."""

    first: Ints
    second: Ints
    common: Floats
    b: Floats
    chance_b: Floats
    kappa: Floats

    def matrix(self, people: Ints, annotators: int) -> Floats:
        """B between these of all the annotators."""
        # Everyone else lands in a last row and column, which are cut off.
        place = np.full(annotators, len(people))
        place[people] = np.arange(len(people))
        matrix = np.full((len(people) + 1, len(people) + 1), np.nan)
        wanted = np.flatnonzero((place < len(people))[self.first])
        rows, columns = place[self.first[wanted]], place[self.second[wanted]]
        matrix[rows, columns] = matrix[columns, rows] = self.b[wanted]
        return matrix[:-1, :-1]


def most_compared(schemes: int) -> int:
    return MAX_ANNOTATORS_TIMES_SCHEMES // max(schemes, 1)


def agreement_table(votes: Votes, first: int, second: int) -> Ints:
    """table[i, j]: on how many pairs the first annotator chose scheme i and the second scheme j."""
    one, other = (votes.where(votes.annotator == person).decided for person in (first, second))
    _, here, there = np.intersect1d(one.pair, other.pair, return_indices=True)
    table = np.zeros((len(votes.schemes),) * 2, np.int64)
    np.add.at(table, (one.choice[here], other.choice[there]), 1)
    return table


def agreement(votes: Votes) -> tuple[Couples, Levels, Levels]:
    """What was seen, and what annotators who voted independently would reach."""
    shared = _shared(votes.decided)
    couples = _couples(shared)
    seen = _levels(shared, couples)
    if len(votes.schemes) > 2 and len(shared.pair) and (shared.matchup != NONE).all():
        return couples, seen, _shuffled_levels(shared)
    kappa, alpha = (None if level is None else 0.0 for level in (seen.kappa, seen.alpha))
    return couples, seen, Levels(_mean(couples.chance_b), kappa, alpha)


def _shared(votes: Votes) -> Votes:
    return votes.where(np.bincount(votes.pair)[votes.pair] > 1)


def _levels(votes: Votes, couples: Couples) -> Levels:
    return Levels(_mean(couples.b), _mean(couples.kappa), _krippendorff_alpha(votes))


def _mean(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else None


def _shuffled_levels(votes: Votes) -> Levels:
    """A pair offers only two of the schemes, so even random votes agree more than κ and α expect.

    This shuffles the choices among the votes that offered the same two.
    """
    random = np.random.default_rng(0)
    # In a large study, some of the annotators tell the chance level as well as all do.
    people, person = renumbered(votes.annotator)
    step = 1 + min(len(people) // _SHUFFLED_PEOPLE, len(person) // _SHUFFLED_VOTES)
    some = _shared(votes.where(person % step == 0))
    votes = some if len(some.pair) >= _SHUFFLED_VOTES / 10 else votes
    places = np.argsort(votes.matchup.astype(np.uint16), kind="stable")
    found = []
    for _ in range(np.clip(_SHUFFLED_VOTES // len(person), 1, _MOST_SHUFFLES)):
        order = random.permutation(len(places))
        order = order[np.argsort(votes.matchup[order].astype(np.uint16), kind="stable")]
        choice = np.empty_like(votes.choice)
        choice[places] = votes.choice[order]
        shuffled = replace(votes, choice=choice)
        found.append(_levels(shuffled, _couples(shuffled)))
    return Levels(*map(mean_of_defined, zip(*found, strict=True)))


def _couples(votes: Votes) -> Couples:
    people = busiest(votes.annotator, most_compared(len(votes.schemes)))
    votes = votes.where(np.isin(votes.annotator, people))
    (_, row), (pairs, column) = renumbered(votes.annotator), renumbered(votes.pair)
    shape = len(people), len(pairs)
    dense = len(row) >= _DENSE_FROM * shape[0] * shape[1]

    def marks(rows: Ints, columns: Ints, layers: tuple[int, int] = (1, 1)) -> Any:
        ones = np.ones(len(rows), np.float32)
        cells = sparse.coo_array((ones, (rows, columns)), shape=np.multiply(shape, layers))
        return cells.toarray() if dense else cells.tocsr()

    def overlap(left: Any, right: Any) -> Any:
        return left @ right.T if dense else (left @ right.T).toarray()

    voted = marks(row, column)
    together = overlap(voted, voted)
    met = np.triu(together > 0, 1)
    cells, first = np.flatnonzero(met), np.repeat(np.arange(len(people)), met.sum(axis=1))
    second = cells - first * len(people)
    common = together.take(cells).astype(float)
    mirrored = second * len(people) + first

    def margins() -> Iterator[tuple[Floats, Floats, Floats]]:
        """For each scheme: how often both chose it, the first did, and the second did."""
        schemes, scheme = renumbered(votes.choice)
        step = 1  # schemes at once: many small sparse products would be mostly overhead
        if len(schemes) > 2 and not dense:
            step = min(max(_CELLS_AT_ONCE // together.size, 1), len(schemes))
        for start in range(0, len(schemes), step):
            which = (start <= scheme) & (scheme < start + step)
            layer, who, what = scheme[which] - start, row[which], column[which]
            stacked, apart = layer * shape[0] + who, layer * shape[1] + what
            chose = marks(stacked, what, (step, 1))
            totals = overlap(chose, voted).reshape(step, -1)
            if step > 1:
                same = overlap(marks(stacked, apart, (step, step)), marks(who, apart, (1, step)))
            else:
                same = overlap(chose, chose)
            found = (same.reshape(step, -1), cells), (totals, cells), (totals, mirrored)
            both, one, other = (counts.take(at, axis=1).astype(float) for counts, at in found)
            yield from zip(both, one, other, strict=True)
            if len(schemes) == 2:
                yield common - one[0] - other[0] + both[0], common - one[0], common - other[0]
                return

    # These add up over the choices, so no couple's whole table is ever made.
    agreed, squares, possible, chance = np.zeros((4, len(cells)))
    others = np.maximum(common - 1, 1)
    for both, one, other in margins():
        box = one * other
        agreed += both
        squares += both**2
        possible += box
        # With the totals fixed, `both` is hypergeometric: its mean squared plus its variance.
        chance += box * (box + (common - one) * (common - other) / others)
    return Couples(
        people[first],
        people[second],
        common,
        b=_ratio(squares, possible),
        chance_b=_ratio(chance, possible * common**2),
        kappa=_ratio(agreed * common - possible, common**2 - possible),
    )


def _ratio(above: Floats, below: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # where `below` is zero, so is `above`
        return above / below


def _krippendorff_alpha(votes: Votes) -> float | None:
    """Nominal α, of decided votes on pairs that have two or more."""
    count = len(votes.choice)
    expected = count**2 - (np.bincount(votes.choice) ** 2).sum()
    if not expected:
        return None
    sizes = np.bincount(votes.pair)[votes.pair]
    cell = votes.pair * len(votes.schemes) + votes.choice
    observed = ((sizes - np.bincount(cell)[cell]) / (sizes - 1)).sum()
    return float(1 - (count - 1) * observed / expected)

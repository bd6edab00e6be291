"""Agreement on decided votes: Bangdiwala's B (the paper's eq. 17), Cohen's κ, Krippendorff's α."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from modeling.common.arrays import Floats, Ints, offsets_of
from modeling.stats.shares import mean_of_defined
from modeling.stats.votes import NONE, Mask, Votes, busiest, renumbered

# Comparing every two annotators takes annotators² × schemes steps. Past this, the busiest are.
MAX_ANNOTATORS_TIMES_SCHEMES = 8000
_DENSE_FROM = 0.04  # of annotators × pairs, where dense products overtake sparse ones
_MOST_LISTED = 10**6  # the sum of the pairs' squared numbers of votes
_COUPLES_AT_ONCE = 2**13  # so that the arithmetic stays in the processor's cache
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


class _Overlaps(NamedTuple):
    """Of every two annotators with a pair in common."""

    cells: Ints  # the first's place times the number of annotators, plus the second's
    common: NDArray[Any]
    # For each scheme: how often both chose it, the first did, and the second did.
    margins: Iterable[tuple[Any, Any, Any]]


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
    person, pair, choice = (
        renumbered(column)[1] for column in (votes.annotator, votes.pair, votes.choice)
    )
    few = (np.bincount(pair) ** 2).sum() <= _MOST_LISTED
    cells, common, margins = (_by_listing if few else _by_products)(person, pair, choice)

    # These add up over the choices, so no couple's whole table is ever made.
    agreed, squares, possible, chance = np.zeros((4, len(cells)))
    for margin in margins:
        for start in range(0, len(cells), _COUPLES_AT_ONCE):
            at = slice(start, start + _COUPLES_AT_ONCE)
            both, one, other, total = (counts[at].astype(float) for counts in (*margin, common))
            box = one * other
            agreed[at] += both
            squares[at] += both**2
            possible[at] += box
            # With the totals fixed, `both` is hypergeometric: its mean squared plus its variance.
            chance[at] += box * (box + (total - one) * (total - other) / np.maximum(total - 1, 1))
    common, first = common.astype(float), cells // max(len(people), 1)
    return Couples(
        people[first],
        people[cells - first * len(people)],
        common,
        b=_ratio(squares, possible),
        chance_b=_ratio(chance, possible * common**2),
        kappa=_ratio(agreed * common - possible, common**2 - possible),
    )


def _by_listing(person: Ints, pair: Ints, choice: Ints) -> _Overlaps:
    """From every two votes on one pair, which is quickest where pairs have few."""
    people, choices = person.max(initial=0) + 1, choice.max(initial=0) + 1
    order = np.argsort(pair * people + person)
    later = offsets_of(np.bincount(pair))[pair[order] + 1] - np.arange(len(order)) - 1
    earlier = np.repeat(np.arange(len(order)), later)
    steps = np.arange(len(earlier)) - offsets_of(later)[earlier] + 1
    one, other = order[earlier], order[earlier + steps]
    cells, couple = np.unique(person[one] * people + person[other], return_inverse=True)

    def by_choice(chosen: Ints, which: Mask | None = None) -> Any:
        counts = np.bincount(chosen * len(cells) + couple, which, choices * len(cells))
        return counts.reshape(choices, len(cells))

    both = by_choice(choice[one], choice[one] == choice[other])
    margins = zip(both, by_choice(choice[one]), by_choice(choice[other]), strict=True)
    return _Overlaps(cells, np.bincount(couple), margins)


def _by_products(person: Ints, pair: Ints, choice: Ints) -> _Overlaps:
    shape = people, pairs = person.max() + 1, pair.max() + 1
    dense = len(person) >= _DENSE_FROM * people * pairs

    def marks(which: Mask) -> Any:
        ones = np.ones(which.sum(), np.float32)
        cells = sparse.coo_array((ones, (person[which], pair[which])), shape=shape)
        return cells.toarray() if dense else cells.tocsr()

    def overlap(left: Any, right: Any) -> Any:
        return left @ right.T if dense else (left @ right.T).toarray()

    voted = marks(choice != NONE)
    together = overlap(voted, voted)
    met = np.triu(together > 0, 1)
    common = together[met]

    def margins() -> Iterator[tuple[Any, Any, Any]]:
        for scheme in range(choice.max() + 1):
            chose = marks(choice == scheme)
            totals = overlap(chose, voted)
            both, one, other = overlap(chose, chose)[met], totals[met], totals.T[met]
            yield both, one, other
            if choice.max() == 1:
                yield common - one - other + both, common - one, common - other
                return

    return _Overlaps(np.flatnonzero(met), common, margins())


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

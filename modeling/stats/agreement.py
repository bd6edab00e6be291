"""Agreement on decided votes: Bangdiwala's B (the paper's eq. 17), Cohen's κ, Krippendorff's α."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from modeling.common.arrays import Floats, Ints, offsets_of, rows_of
from modeling.stats.intervals import defined
from modeling.stats.shares import mean_of_defined
from modeling.stats.votes import NONE, Mask, Votes, busiest, renumbered

# Comparing every two annotators takes annotators² × schemes steps. Past this, the busiest are.
MAX_ANNOTATORS_TIMES_SCHEMES = 8000
_DENSE_FROM = 0.05  # of annotators × pairs, where dense products overtake sparse ones
_MOST_LISTED = 10**6  # the sum of the pairs' squared numbers of votes
_COUPLES_AT_ONCE = 2**14  # so that the arithmetic stays in the processor's cache
_MOST_SHUFFLES, _SHUFFLED_VOTES, _SHUFFLED_PEOPLE = 10, 20_000, 300


class Levels(NamedTuple):
    """B and κ are means over every two annotators. None is undefined."""

    b: float | None
    kappa: float | None
    alpha: float | None


class Couples(NamedTuple):
    """Some twos of annotators who decided a pair in common. NaN is undefined."""

    first: Ints
    second: Ints
    common: Floats
    b: Floats
    chance_b: Floats
    kappa: Floats


@dataclass(frozen=True)
class Agreement:
    """A crowd has millions of couples, so only their means are kept."""

    seen: Levels
    chance: Levels  # what annotators who voted independently would reach
    common: float | None  # the mean number of pairs that a couple decided
    compared: Votes

    def couples(self, people: Ints) -> Iterator[Couples]:
        """Of these annotators, in order."""
        return _couples(self.compared.where(np.isin(self.compared.annotator, people)))

    def matrix(self, people: Ints) -> Floats:
        """B between these annotators."""
        place = np.zeros(len(self.compared.annotators), np.int64)
        place[people] = np.arange(len(people))
        matrix = np.full((len(people), len(people)), np.nan)
        for some in self.couples(people):
            rows, columns = place[some.first], place[some.second]
            matrix[rows, columns] = matrix[columns, rows] = some.b
        return matrix


class _Overlaps(NamedTuple):
    """Of some twos of annotators with a pair in common."""

    first: Ints
    second: Ints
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


def agreement(votes: Votes) -> Agreement:
    shared = _shared(votes.decided)
    compared = _of_the_busiest(shared)
    common, b, chance_b, kappa = _means(_couples(compared))
    seen = Levels(b, kappa, _krippendorff_alpha(shared))
    if len(votes.schemes) > 2 and len(shared.pair) and (shared.matchup != NONE).all():
        return Agreement(seen, _shuffled_levels(shared), common, compared)
    kappa, alpha = (None if level is None else 0.0 for level in (seen.kappa, seen.alpha))
    return Agreement(seen, Levels(chance_b, kappa, alpha), common, compared)


def _shared(votes: Votes) -> Votes:
    return votes.where(np.bincount(votes.pair)[votes.pair] > 1)


def _of_the_busiest(votes: Votes) -> Votes:
    people = busiest(votes.annotator, most_compared(len(votes.schemes)))
    return votes.where(np.isin(votes.annotator, people))


def _means(couples: Iterable[Couples]) -> list[float | None]:
    """Of `common`, `b`, `chance_b` and `kappa`, where they are defined."""
    sums, counts = np.zeros((2, 4))
    for some in couples:
        known = [v[~np.isnan(v)] for v in (some.common, some.b, some.chance_b, some.kappa)]
        sums += [values.sum() for values in known]
        counts += [len(values) for values in known]
    return list(map(defined, _ratio(sums, counts)))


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
        _, b, _, kappa = _means(_couples(_of_the_busiest(shuffled)))
        found.append(Levels(b, kappa, _krippendorff_alpha(shuffled)))
    return Levels(*map(mean_of_defined, zip(*found, strict=True)))


def _couples(votes: Votes) -> Iterator[Couples]:
    people, person = renumbered(votes.annotator)
    pair, choice = renumbered(votes.pair)[1], renumbered(votes.choice)[1]
    few = (np.bincount(pair) ** 2).sum() <= _MOST_LISTED
    for first, second, counted, margins in (_by_listing if few else _by_products)(
        person, pair, choice
    ):
        # These add up over the choices, so no couple's whole table is ever made.
        common = counted.astype(float)
        agreed, squares, possible, boxes, spread = np.zeros((5, len(common)))
        for margin in margins:
            both, one, other = (counts.astype(float) for counts in margin)
            box = one * other
            agreed += both
            squares += both * both
            possible += box
            boxes += box * box
            spread += box * (common - one) * (common - other)
        # With the totals fixed, `both` is hypergeometric: its mean squared plus its variance.
        chance, cells = boxes + spread / np.maximum(common - 1, 1), common * common
        yield Couples(
            people[first],
            people[second],
            common,
            b=_ratio(squares, possible),
            chance_b=_ratio(chance, possible * cells),
            kappa=_ratio(agreed * common - possible, cells - possible),
        )


def _by_listing(person: Ints, pair: Ints, choice: Ints) -> Iterator[_Overlaps]:
    """From every two votes on one pair, which is quickest where pairs have few."""
    people, choices = person.max(initial=0) + 1, choice.max(initial=0) + 1
    order = np.argsort(pair * people + person)
    later = offsets_of(np.bincount(pair))[pair[order] + 1] - np.arange(len(order)) - 1
    earlier = np.repeat(np.arange(len(order)), later)
    steps = np.arange(len(earlier)) - offsets_of(later)[earlier] + 1
    one, other = order[earlier], order[earlier + steps]
    cell = person[one] * people + person[other]
    by_cell = np.argsort(cell)
    cell, ones, others = cell[by_cell], choice[one][by_cell], choice[other][by_cell]
    offsets = np.flatnonzero(np.diff(cell, prepend=NONE, append=NONE))

    def by_choice(chosen: Ints, couple: Ints, which: Mask | None = None) -> Any:
        couples = couple[-1] + 1
        return np.bincount(chosen * couples + couple, which, choices * couples).reshape(choices, -1)

    for start in range(0, len(offsets) - 1, _COUPLES_AT_ONCE):
        bounds = offsets[start : start + _COUPLES_AT_ONCE + 1]
        couple, at = rows_of(bounds), slice(bounds[0], bounds[-1])
        both = by_choice(ones[at], couple, ones[at] == others[at])
        margins = zip(both, by_choice(ones[at], couple), by_choice(others[at], couple), strict=True)
        first, second = np.divmod(cell[bounds[:-1]], people)
        yield _Overlaps(first, second, np.diff(bounds), margins)


def _by_products(person: Ints, pair: Ints, choice: Ints) -> Iterator[_Overlaps]:
    shape = people, pairs = person.max() + 1, pair.max() + 1
    dense = len(person) >= _DENSE_FROM * people * pairs

    def marks(which: Mask) -> Any:
        ones = np.ones(which.sum(), np.float32)
        cells = sparse.coo_array((ones, (person[which], pair[which])), shape=shape)
        return cells.toarray() if dense else cells.tocsr()

    def overlap(left: Any, right: Any) -> Any:
        return left @ right.T if dense else (left @ right.T).toarray()

    sides = [(marks(choice == one), marks(choice != one)) for one in range(choice.max() + 1)]
    both = [overlap(chose, chose) for chose, _ in sides]
    first_only = [overlap(*sides[0])]
    first_only += [first_only[0].T] if len(sides) == 2 else [overlap(*two) for two in sides[1:]]
    step = max(_COUPLES_AT_ONCE // people, 1)
    for start in range(0, people, step):
        at = slice(start, start + step), slice(start, None)
        common: Any = sum(table[at] for table in both + first_only)
        met = np.triu(common > 0, 1)
        margins = [
            (same := alike[at][met], same + apart[at][met], same + apart.T[at][met])
            for alike, apart in zip(both, first_only, strict=True)
        ]
        first, second = np.divmod(np.flatnonzero(met), people - start)
        yield _Overlaps(first + start, second + start, common[met], margins)


def _ratio(above: Floats, below: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # where `below` is zero, so is `above`
        return above / below


def _krippendorff_alpha(votes: Votes) -> float | None:
    """Nominal α, of decided votes on pairs that have two or more."""
    count = len(votes.choice)
    expected = count**2 - (np.bincount(votes.choice) ** 2).sum()
    if not expected:
        return None
    cells, alike = np.unique(votes.pair * len(votes.schemes) + votes.choice, return_counts=True)
    sizes = np.bincount(votes.pair)[cells // len(votes.schemes)]
    observed = (alike * (sizes - alike) / (sizes - 1)).sum()
    return float(1 - (count - 1) * observed / expected)

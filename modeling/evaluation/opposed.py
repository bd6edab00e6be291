"""Pairs of one venue's reviews that two rankings put in opposite orders."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modeling.arrays import Floats, Ints

Found = list[tuple[int, int, float]]  # review a, review b, the sum of the two gaps in rank
# For a wording, those that it must not be paired with. Each pair that is found joins it.
Spent = dict[int, set[int]]

_MOST_TO_LIST = 300  # reviews; past this, pairs are drawn and tested
_DRAWS_AT_ONCE, _MOST_ROUNDS = 20_000, 200


@dataclass(frozen=True)
class VenueRanks:
    first: Floats
    second: Floats
    wording: Ints

    def opposed(self, a: int | Ints, b: slice | Ints) -> NDArray[np.bool_]:
        """Whether the first ranking puts a higher and the second b, and their words differ."""
        first, second, wording = self.first, self.second, self.wording
        return (first[b] > first[a]) & (second[b] < second[a]) & (wording[b] != wording[a])


def spend(spent: Spent, *wordings: int) -> None:
    for wording in wordings:
        spent.setdefault(wording, set()).update(wordings)


def _least_after(order_by: Floats, values: Floats) -> Floats:
    """For each place, the least value among those strictly later in the order."""
    order = np.argsort(order_by)
    least = np.append(np.minimum.accumulate(values[order][::-1])[::-1], np.inf)
    return least[np.searchsorted(order_by[order], order_by, side="right")]


def overtaken(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """The reviews that the second ranking puts below one that the first puts below them."""
    return _least_after(first, second) < second


def widest_pairs(ranks: VenueRanks, wanted: int, spent: Spent) -> Found:
    """Greedily, the pairs with the widest gaps. No review is used twice."""
    # The two gaps of an oppositely ordered pair add up to lean[a] - lean[b].
    lean = ranks.second - ranks.first
    by_lean = np.argsort(-lean, kind="stable")
    # No pair with this review as a is wider. It spares a huge venue a test of every pair.
    bound = lean - np.maximum(_least_after(ranks.first, lean), _least_after(-ranks.second, lean))
    bound[~overtaken(ranks.first, ranks.second)] = 0
    free = np.ones(len(lean), bool)
    pairs: Found = []
    while len(pairs) < wanted:
        best, hopeful = (0, 0, 0.0), by_lean[free[by_lean] & (bound[by_lean] > 0)]
        while len(hopeful):
            a = int(hopeful[0])
            allowed = free & ranks.opposed(a, slice(None))
            if partners := spent.get(int(ranks.wording[a])):
                allowed &= ~np.isin(ranks.wording, list(partners))
            gaps = np.where(allowed, lean[a] - lean, 0.0)
            bound[a] = gaps[b := int(gaps.argmax())]
            if gaps[b] > best[2]:
                best = (a, b, float(gaps[b]))
            hopeful = hopeful[bound[hopeful] > best[2]]
        if not best[2]:
            break
        pairs.append(best)
        spend(spent, *ranks.wording[list(best[:2])].tolist())
        free[list(best[:2])] = False
    return pairs


def random_pairs(ranks: VenueRanks, wanted: int, spent: Spent, rng: np.random.Generator) -> Found:
    """A uniform sample without replacement. A review may be in several pairs."""
    size, lean = len(ranks.first), ranks.second - ranks.first
    listed = size <= _MOST_TO_LIST
    pairs: Found = []
    for _ in range(1 if listed else _MOST_ROUNDS):
        draws = rng.permutation(size**2) if listed else rng.integers(size**2, size=_DRAWS_AT_ONCE)
        firsts, seconds = np.divmod(draws, size)
        for place in np.flatnonzero(ranks.opposed(firsts, seconds)):
            a, b = int(firsts[place]), int(seconds[place])
            words_a, words_b = int(ranks.wording[a]), int(ranks.wording[b])
            if words_b not in spent.get(words_a, ()):
                pairs.append((a, b, float(lean[a] - lean[b])))
                spend(spent, words_a, words_b)
            if len(pairs) == wanted:
                return pairs
    return pairs

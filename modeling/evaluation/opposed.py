"""Pairs of one venue's reviews that two rankings put in opposite orders."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints, offsets_of

Found = list[tuple[int, int, float]]  # review a, review b, the sum of the two gaps in rank
# For a wording, those that it must not be paired with. Each pair that is found joins it.
Spent = dict[int, set[int]]

_MOST_TO_LIST = 300  # reviews; past this, pairs are drawn and tested
_DRAWS_AT_ONCE, _MOST_ROUNDS = 20_000, 10
_MOST_BY_NUMBER = 2000
_MISSES_TO_TIGHTEN = 300  # these cost about as much as exact bounds for a whole venue


@dataclass(frozen=True)
class VenueRanks:
    first: Floats
    second: Floats
    wording: Ints

    def reversed(self, a: int | Ints, b: slice | Ints) -> NDArray[np.bool_]:
        """Whether the first ranking puts a higher, and the second b."""
        return (self.first[b] > self.first[a]) & (self.second[b] < self.second[a])

    def opposed(self, a: int | Ints, b: slice | Ints) -> NDArray[np.bool_]:
        return self.reversed(a, b) & (self.wording[b] != self.wording[a])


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
    misses = 0
    while len(pairs) < wanted and bound[a := int(by_lean[bound[by_lean].argmax()])] > 0:
        allowed = free & ranks.opposed(a, slice(None))
        if partners := spent.get(int(ranks.wording[a])):
            allowed &= ~np.isin(ranks.wording, list(partners))
        gaps = np.where(allowed, lean[a] - lean, 0.0)
        if gaps[b := int(gaps.argmax())] == bound[a]:
            pairs.append((a, b, float(gaps[b])))
            spend(spent, *ranks.wording[[a, b]].tolist())
            free[[a, b]], bound[[a, b]] = False, 0
            continue
        bound[a], misses = gaps[b], misses + 1
        if misses % _MISSES_TO_TIGHTEN == 0:
            left = VenueRanks(ranks.first[free], ranks.second[free], ranks.wording[free])
            bound[free] = np.minimum(bound[free], widest_gaps(left))
    return pairs


def _merges(ranks: VenueRanks) -> Iterator[tuple[Ints, Ints, Ints]]:
    """A merge sort from the first ranking to the second: the reviews, their blocks and halves.

    Two reviews are in opposite orders if, in some step, b is of the later half of a's block and
    comes before a, of the earlier half. That happens in one step at most.
    """
    place = np.argsort(np.lexsort((ranks.second, ranks.first)))
    by_second = np.lexsort((place, ranks.second))
    for level in range((len(place) - 1).bit_length()):
        order = by_second[np.argsort(place[by_second] >> level + 1, kind="stable")]
        yield order, *np.divmod(place[order] >> level, 2)


def widest_gaps(ranks: VenueRanks) -> Floats:
    """For each review as a, its widest gap to an opposed review, or 0."""
    size, lean = len(ranks.first), ranks.second - ranks.first
    by_lean = np.argsort(lean)
    # Reviews go by their order of lean, and `size` stands for none.
    number, wording = np.argsort(by_lean), np.append(ranks.wording[by_lean], -1)
    partner = np.full(size, size)
    for order, block, is_later in _merges(ranks):
        offered = np.where(is_later, number[order], size)
        best = _running_least(offered, block, size)
        # The best of another wording is the least that ever lost to a wording not its own.
        before = np.where(np.diff(block, prepend=-1), size, np.roll(best, 1))
        losers = np.where(wording[offered] != wording[before], np.maximum(offered, before), size)
        other = _running_least(losers, block, size)
        found = np.where(wording[best] != ranks.wording[order], best, other)
        partner[order] = np.minimum(partner[order], np.where(is_later, size, found))
    return (lean - np.append(lean[by_lean], np.inf)[partner]).clip(min=0)


def _running_least(values: Ints, block: Ints, most: int) -> Ints:
    """It starts afresh in each block."""
    return np.minimum.accumulate(values - block * most) + block * most


def random_pairs(ranks: VenueRanks, wanted: int, spent: Spent, rng: np.random.Generator) -> Found:
    """A uniform sample without replacement. A review may be in several pairs."""
    lean = ranks.second - ranks.first
    pairs: Found = []
    for a, b in _drawn(ranks, rng):
        words_a, words_b = int(ranks.wording[a]), int(ranks.wording[b])
        if words_a != words_b and words_b not in spent.get(words_a, ()):
            pairs.append((a, b, float(lean[a] - lean[b])))
            spend(spent, words_a, words_b)
        if len(pairs) == wanted:
            break
    return pairs


def _drawn(ranks: VenueRanks, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """Pairs in opposite orders, each as likely as any other."""
    size = len(ranks.first)
    listed = size <= _MOST_TO_LIST
    for _ in range(1 if listed else _MOST_ROUNDS):
        draws = rng.permutation(size**2) if listed else rng.integers(size**2, size=_DRAWS_AT_ONCE)
        firsts, seconds = np.divmod(draws, size)
        for place in np.flatnonzero(ranks.opposed(firsts, seconds)):
            yield int(firsts[place]), int(seconds[place])
    if listed:
        return
    # They are too rare to hit by chance, so they are counted and drawn by number.
    counts = np.zeros(size, np.int64)
    for order, block, is_later in _merges(ranks):
        passed = np.cumsum(is_later) - is_later
        counts[order] += (passed - passed[np.searchsorted(block, block)]) * (1 - is_later)
    offsets = offsets_of(counts)
    for number in rng.choice(offsets[-1], min(offsets[-1], _MOST_BY_NUMBER), replace=False):
        a = int(np.searchsorted(offsets, number, side="right")) - 1
        yield a, int(np.flatnonzero(ranks.reversed(a, slice(None)))[number - offsets[a]])

"""What comes at each position of an annotator's order. All of it follows from stored seeds."""

import random
from bisect import bisect_left
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from annotation.models.studies import Check
from annotation.services.studies.voting.voters import Voter
from modeling.stats.stopping import BLOCK_PAIRS

# Checks come early enough to reach those who stop before the end.
_MOST_PAIRS_A_CHECK = 15


def kind_at(voter: Voter, position: int) -> tuple[Check.Kind | None, int]:
    """The kind of check, or None for a real pair, and how many of that kind come before it."""
    place = position - 1 - voter.practice_count
    if place < 0:
        return Check.Kind.PRACTICE, position - 1
    if not voter.attention_count:
        return None, place
    stretch = min(
        (voter.total - voter.practice_count) // voter.attention_count, _MOST_PAIRS_A_CHECK
    )
    draw = random.Random(voter.seed).random
    places = [int((n + draw()) * stretch) for n in range(voter.attention_count)]
    before = bisect_left(places, place)
    return (Check.Kind.ATTENTION, before) if place in places else (None, place - before)


@lru_cache(maxsize=128)
def _shuffled(seed: int, count: int) -> NDArray[np.int32]:
    # RandomState's stream is frozen, so an order survives upgrades of NumPy.
    return np.random.RandomState(seed).permutation(count).astype(np.int32)


def number_at(voter: Voter, index: int) -> int:
    """The pair's number, in an order that is theirs alone."""
    return int(_shuffled(voter.seed, voter.pair_count)[index]) + 1


def turn_at(voter: Voter, index: int) -> int:
    """The pair's turn, when everyone goes through the same blocks so that pairs complete."""
    start = index - index % BLOCK_PAIRS
    block = range(start, min(start + BLOCK_PAIRS, voter.pair_count))
    draw = random.Random(voter.seed * 2**32 + start).random
    return sorted(block, key=lambda _: draw())[index - start]

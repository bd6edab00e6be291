"""Evidence that stays valid however often it is looked at: testing by betting.

Each pair gives one number, a scheme's share of its decided votes. A gambler stakes a
fixed part of their wealth on each number being above some mean. If it is not, the chance that
the wealth ever grows 1/α-fold is at most α (Ville's inequality; Waudby-Smith and Ramdas, 2024).
Wealth is averaged over many stakes, and is the same in any order of the pairs.

A pair's share changes as its votes come in, and each change would be another try. So the bets
that bound the risk are on a set number of a pair's first votes, each with its part of the stake.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import brentq

from modeling.common.arrays import Floats, Ints, offsets_of
from modeling.stats.intervals import Interval, growth_to_zero
from modeling.stats.votes import Design, Mask, Votes

# Where everyone votes on every pair, pairs are served in blocks of this many, so they complete.
BLOCK_PAIRS = 2

# The quantiles of Jeffreys' prior, then one bold stake.
_STAKES = np.append(np.sin(np.linspace(0, np.pi / 2, 65)[1::2]) ** 2, 0.9)
_EDGE = 1e-9


def stake_weights(complete_at: int) -> Floats:
    """A share of several votes varies less than a single vote, so bold stakes pay more often."""
    bold, others = 0.7 * (1 - 1 / complete_at), len(_STAKES) - 1
    return np.append(np.full(others, (1 - bold) / others), bold)


def depth_weights(design: Design) -> dict[int, float]:
    """How many of a pair's votes to bet on. Fewer or more people may come than were expected."""
    complete_at = design.complete_at
    fewer = [2**power for power in range((complete_at - 1).bit_length())]
    weights = {depth: 0.3 / len(fewer) for depth in fewer} | {4 * complete_at: 0.05}
    weights[complete_at] = 1 - sum(weights.values())
    if design.adaptive:  # it serves fresh pairs first, so most pairs get a single vote
        return {depth: (weight + (depth == 1)) / 2 for depth, weight in weights.items()}
    return weights


def usual_depth(design: Design) -> int:
    """The votes on a pair that the stakes are suited to."""
    return min(design.complete_at, 2) if design.adaptive else design.complete_at


def log_gains(shares: Floats, mean: float, parts: Floats | float = 1) -> Floats:
    """For each stake and share, from betting `parts` of it that shares are above `mean`."""
    return np.log1p(np.outer(_STAKES, parts * (shares / mean - 1)))


def _kinds_of_pair(won: Mask, pair: Ints) -> tuple[Floats, Ints, Ints]:
    """The different shares and numbers of votes that pairs have, and how many pairs have each."""
    votes = np.bincount(pair)
    base = votes.max() + 1
    kinds, pairs = np.unique(
        (votes * base + np.bincount(pair[won], minlength=len(votes)))[votes > 0], return_counts=True
    )
    return kinds % base / (kinds // base), kinds // base, pairs


@dataclass(frozen=True)
class Bets:
    """Each column of `pairs` and `weights` is one way to bet."""

    shares: Floats  # of each kind of pair
    parts: Floats  # of the stake that each kind gets
    pairs: Ints | Floats  # of each kind
    weights: Floats  # of each stake

    @classmethod
    def on(cls, won: Mask, pair: Ints, complete_at: int) -> "Bets":
        """On each pair's share as it stands."""
        shares, _, pairs = _kinds_of_pair(won, pair)
        weights = stake_weights(complete_at)
        return cls(shares, np.ones(len(shares)), pairs[:, None], weights[:, None])

    @classmethod
    def as_cast(cls, won: Mask, votes: Votes, design: Design) -> "Bets":
        """On each pair's first votes, where a vote that has not come yet wins and loses nothing."""
        order = np.lexsort((votes.serial, votes.pair))
        won, pair = won[order], votes.pair[order]
        place = np.arange(len(pair)) - offsets_of(np.bincount(pair))[pair]
        depths = depth_weights(design)
        kinds = (_kinds_of_pair(won[place < depth], pair[place < depth]) for depth in depths)
        shares, counts, pairs = zip(*kinds, strict=True)
        return cls(
            np.concatenate(shares),
            np.concatenate([count / depth for count, depth in zip(counts, depths, strict=True)]),
            block_diag(*pairs).T,
            np.column_stack([stake_weights(depth) * weight for depth, weight in depths.items()]),
        )

    @property
    def mean(self) -> float:
        return float(np.average(self.shares, weights=self.pairs.sum(axis=1)))

    def log_wealth(self, mean: float = 0.5, growth: float = 1) -> float:
        """From bets that the true mean is above `mean`, on `growth` times as many such pairs."""
        logs = growth * log_gains(self.shares, mean, self.parts) @ self.pairs
        best = logs[self.weights > 0].max()
        return float(best + np.log(np.vdot(self.weights, np.exp(np.minimum(logs - best, 0)))))

    def won(self, tail: float) -> bool:
        """Whether the interval lies above one half."""
        return self.log_wealth() + float(np.log(tail)) > 0

    def interval(self, tail: float) -> Interval:
        """The means that neither side's bets have refuted: a confidence sequence."""
        return self._floor(tail), 1 - replace(self, shares=1 - self.shares)._floor(tail)

    def _floor(self, tail: float) -> float:
        def excess(mean: float) -> float:
            return self.log_wealth(mean) + float(np.log(tail))

        return float(brentq(excess, _EDGE, 1)) if excess(_EDGE) > 0 else 0.0

    def growth_needed(self, tail: float) -> float:
        """How many times as many such pairs would show a mean above one half."""
        return growth_to_zero(lambda growth: self.log_wealth(growth=growth) + float(np.log(tail)))

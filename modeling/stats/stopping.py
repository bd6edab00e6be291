"""Evidence that stays valid however often it is looked at: testing by betting.

Each completed pair gives one number, a scheme's share of its decided votes. A gambler stakes a
fixed part of their wealth on each number being above some mean. If it is not, the chance that
the wealth ever grows 1/α-fold is at most α (Ville's inequality; Waudby-Smith and Ramdas, 2024).
Wealth is averaged over many stakes, and is the same in any order of the pairs.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from modeling.arrays import Floats, Ints
from modeling.stats.intervals import Interval, growth_to_zero
from modeling.stats.votes import Design, Mask, Votes

# Where everyone votes on every pair, pairs are served in blocks of this many, so they complete.
BLOCK_PAIRS = 2

# The quantiles of Jeffreys' prior, then one bold stake.
_STAKES = np.append(np.sin(np.linspace(0, np.pi / 2, 65)[1::2]) ** 2, 0.9)
_EDGE = 1e-9


def completed(votes: Votes, design: Design) -> Votes:
    """The votes that count, on the pairs that are complete."""
    complete = np.bincount(votes.pair)[votes.pair] >= design.complete_at
    return votes.where(complete & ~votes.excluded)


def stake_weights(complete_at: int) -> Floats:
    """A share of several votes varies less than a single vote, so bold stakes pay more often."""
    bold, others = 0.7 * (1 - 1 / complete_at), len(_STAKES) - 1
    return np.append(np.full(others, (1 - bold) / others), bold)


def log_gains(shares: Floats, mean: float) -> Floats:
    """For each stake and share, from a bet that shares are above `mean`."""
    return np.log1p(np.outer(_STAKES, shares / mean - 1))


@dataclass(frozen=True)
class Bets:
    shares: Floats  # the different shares that pairs gave
    pairs: Ints  # how many pairs gave each
    weights: Floats  # of the stakes

    @classmethod
    def on(cls, won: Mask, pair: Ints, complete_at: int) -> "Bets":
        counts = np.bincount(pair)
        shares = np.bincount(pair, won)[counts > 0] / counts[counts > 0]
        return cls(*np.unique(shares, return_counts=True), stake_weights(complete_at))

    @property
    def mean(self) -> float:
        return float(np.average(self.shares, weights=self.pairs))

    def log_wealth(self, mean: float = 0.5, growth: float = 1) -> float:
        """From bets that the true mean is above `mean`, on `growth` times as many such pairs."""
        logs = growth * log_gains(self.shares, mean) @ self.pairs
        best = logs[self.weights > 0].max()
        return float(best + np.log(self.weights @ np.exp(np.minimum(logs - best, 0))))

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

"""How many votes a verdict is likely to take, before any is cast.

One scheme is taken to have the same lead over each of the others. Pairs and annotators differ as
they do in `benchmarks/verdicts.py`, against whose studies these approximations are tested.
"""

from dataclasses import dataclass
from math import ceil, comb, inf

import numpy as np
from scipy.special import betaln, ndtri, softmax, stdtrit

from modeling.common.settings import ALPHA
from modeling.stats.leads import EARLY_PART, tail_for_people
from modeling.stats.stopping import Bets, depth_weights, stake_weights
from modeling.stats.verdict import EXPLORING, FEW_ANNOTATORS, roughly
from modeling.stats.votes import Design

_ALIKE_ON_A_PAIR = 0.24  # the correlation of two votes on one pair
_TASTE = 0.045  # the standard deviation of annotators' own shares
_LUCK = ndtri(np.linspace(0.05, 0.95, 10))  # how one match-up may go, in standard deviations


@dataclass(frozen=True)
class Need:
    """Half of such studies have their verdict by this many votes."""

    votes: int
    pairs: int  # that the study must have


@dataclass(frozen=True)
class _Matchup:
    lead: float
    tail: float
    design: Design
    annotators: int

    def variance(self, depth: int) -> float:
        """Of a pair's share of `depth` votes."""
        return self.lead * (1 - self.lead) * (_ALIKE_ON_A_PAIR + (1 - _ALIKE_ON_A_PAIR) / depth)

    def pairs_at_one_look(self, depth: int, luck: float) -> float:
        return self._pairs_for_interval(depth, luck, watched=False)

    def pairs_at_any_moment(self, depth: int, luck: float) -> float:
        pairs = self._bets(depth).growth_needed(self.tail)
        if self.annotators >= FEW_ANNOTATORS:
            pairs = max(pairs, self._pairs_for_interval(depth, 0, watched=True))
        # The time at which a drifting walk first passes a bound is about log-normal.
        spread = np.sqrt(np.log1p(4 * self.variance(depth) / pairs / (self.lead - 0.5) ** 2))
        return float(pairs * np.exp(spread * luck - spread**2 / 2))

    def _bets(self, depth: int) -> Bets:
        """On one pair, which is beta-binomial."""
        wins, size = np.arange(depth + 1), 1 / _ALIKE_ON_A_PAIR - 1
        logs = betaln(wins + size * self.lead, depth - wins + size * (1 - self.lead))
        chances = softmax(logs - betaln(wins + 1, depth - wins + 1))
        weights = stake_weights(depth) * depth_weights(self.design)[depth]
        return Bets(wins / depth, np.ones(depth + 1), chances[:, None], weights[:, None])

    def _pairs_for_interval(self, depth: int, luck: float, *, watched: bool) -> float:
        people = self.annotators if self.annotators >= FEW_ANNOTATORS else inf

        def excess(pairs: float) -> float:
            tail = self.tail * (1 - EARLY_PART)
            if watched:
                tail = tail_for_people(self.tail, pairs, self.design)
            heard = 1 / (1 / people + 1 / pairs / depth)  # not all have voted on this match-up
            t = luck - stdtrit(max(min(pairs, heard) - 1, 1), tail)
            error = np.sqrt(self.variance(depth) / pairs + _TASTE**2 / people)
            error *= 0.5 / np.sqrt(self.lead * (1 - self.lead))  # Wilson's is that at one half
            return float(self.lead - 0.5 - t * error - 0.5 / pairs / depth)

        # A watched bound tightens without end, so past some size it passes the lead again.
        sizes = np.geomspace(2, 1e5, 120)
        return next((size for size in sizes if excess(size) >= 0), inf)


def votes_needed(lead: float, schemes: int, design: Design, annotators: int) -> Need | None:
    """`lead` is a share above one half. None if no number of votes from these people will do."""
    matchup, matchups = _Matchup(lead, ALPHA / schemes, design, annotators), comb(schemes, 2)
    have = (design.study_pairs or inf) / matchups
    # The verdict waits for the unluckiest of the leader's match-ups.
    worst = float(ndtri(0.5 ** (1 / (schemes - 1))))
    if design.any_moment:
        depth = design.complete_at
        pairs = matchup.pairs_at_any_moment(depth, worst)
    else:
        depth = max(round((design.planned_votes or 0) / (design.study_pairs or 1)), 1)
        pairs = matchup.pairs_at_one_look(depth, worst)
    if not pairs < inf:
        return None
    votes = pairs * depth * matchups
    if design.adaptive:
        each = np.mean([_fresh_pairs_first(matchup, max(have, pairs), luck) for luck in _LUCK])
        votes = float(each) * (schemes - 1) / (1 - EXPLORING)
    return Need(roughly(votes), roughly(ceil(pairs) * matchups))


def _fresh_pairs_first(matchup: _Matchup, have: float, luck: float) -> float:
    """The votes of a match-up whose pairs get another only when all have as many."""
    depths = sorted(d for d in depth_weights(matchup.design) if d <= matchup.design.complete_at)
    pairs = [matchup.pairs_at_any_moment(depth, luck) for depth in depths]
    return min(pairs[0], have) * float(np.interp(-have, np.negative(pairs), depths))

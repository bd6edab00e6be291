"""Adaptive sampling: which two schemes should meet next.

A verdict needs only the winner's match-ups, and each only until it is settled. So the scheme that
is likeliest to beat all the others meets the rivals that it has not yet beaten. The verdict's
bounds hold at any moment of each match-up, so a poor choice here costs votes and never adds risk.
"""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr

from modeling.common.arrays import Floats
from modeling.stats.bradley_terry import rough_strengths
from modeling.stats.verdict import EXPLORING, unbeaten_rivals
from modeling.stats.votes import Design, Votes

# What two schemes did against others counts as this many votes between them.
_BORROWED_VOTES = 12
_CLEARLY_BEHIND = -2  # standard errors
_SECOND_VOTES = 0.1  # without them, agreement between annotators could not be measured
_FEWEST_BETWEEN_LOOKS, _LOOKS_TO_DOUBLE = 5, 70


class Draw(NamedTuple):
    one: int
    other: int
    second_vote: bool  # on a pair that has one, if there is such a pair. Otherwise the least voted


@dataclass(frozen=True)
class Focus:
    """Where the next votes should go. Schemes go by their places."""

    leader: int
    rivals: list[int]  # that it has yet to beat; all of them once it has beaten each
    weights: list[float]  # of the rivals
    contenders: list[int]  # those that no other scheme is clearly ahead of
    decided: bool  # the leader has beaten every rival

    def draw(self, schemes: int, random: Random) -> Draw:
        one, other = self.leader, random.choices(self.rivals, self.weights)[0]
        if random.random() < EXPLORING:
            one, other = random.sample(range(schemes), 2)
        return Draw(one, other, second_vote=random.random() < _SECOND_VOTES)


def votes_between_looks(votes: int) -> int:
    """A look reads every vote, so a larger study keeps its focus for longer."""
    return max(votes // _LOOKS_TO_DOUBLE, _FEWEST_BETWEEN_LOOKS)


def focus_of(votes: Votes, design: Design, expected: int) -> Focus:
    """`expected` is the number of annotators that the study plans for."""
    votes = votes.where(~votes.excluded)
    margins = _margins(votes)
    leader = _likeliest(margins)
    unbeaten = list(unbeaten_rivals(votes, leader, design, expected))
    rivals = unbeaten or [one for one in range(len(margins)) if one != leader]
    # Half of the votes go evenly, and half to the rivals that could soonest unseat the leader.
    doubt = ndtr(-margins[leader, rivals].clip(max=5))
    weights = doubt / doubt.sum() + 1 / len(rivals)
    contenders = np.flatnonzero(margins.min(axis=1) > _CLEARLY_BEHIND).tolist()
    return Focus(leader, rivals, weights.round(5).tolist(), contenders, decided=not unbeaten)


def likeliest_best(votes: Votes) -> str:
    return votes.schemes[_likeliest(_margins(votes))]


def _margins(votes: Votes) -> Floats:
    """[i, j]: about how many standard errors i is ahead of j."""
    wins = votes.wins(by_pair=True)
    logs = rough_strengths(wins)
    borrowed = _BORROWED_VOTES * np.tanh((logs[:, None] - logs) / 2)
    margins: Floats = (wins - wins.T + borrowed) / np.sqrt(wins + wins.T + _BORROWED_VOTES)
    return margins


def _likeliest(margins: Floats) -> int:
    return int(log_ndtr(margins).sum(axis=1).round(9).argmax())

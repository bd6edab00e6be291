"""Bradley-Terry strengths of three or more schemes. An undecided vote is half a win for each.

Strengths exist only within a group whose members can all be reached from each other by wins
(Ford, 1957). Each such group is fitted apart, and no prior makes up a link between them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.special import expit, log_expit

from modeling.common.arrays import Floats, Ints
from modeling.stats.intervals import ALPHA, Interval, quantile, spread_of
from modeling.stats.votes import NONE, Votes, distinct

_MOST_STEPS = 200
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Strength:
    scheme: str
    group: int  # from 1. Scores of different groups cannot be compared
    score: float | None  # a group's geometric mean is 1. None if the scheme is alone in its own
    interval: Interval | None
    wins: int
    losses: int
    undecided: int


def bradley_terry(votes: Votes) -> list[Strength]:
    """Strongest first. A group comes before any group that it has beaten."""
    count = len(votes.schemes)
    votes = votes.where(votes.matchup != NONE)
    first, second = votes.offered
    won, lost, tied = (
        np.bincount(votes.matchup, votes.choice == choice, count**2).reshape(count, count)
        for choice in (first, second, NONE)
    )
    wins, ties = won + lost.T, tied + tied.T
    points = wins + ties / 2
    _, group = connected_components(points, connection="strong")
    logs, covariance = _fit(points * (group[:, None] == group))
    intervals = _intervals(votes.where(group[first] == group[second]), logs, covariance)

    below = np.isfinite(shortest_path(points, unweighted=True)).sum(axis=1)
    names = np.array(votes.schemes)

    def place(one: int) -> tuple[int, str, float, str]:
        return -below[one], min(names[group == group[one]]), -round(logs[one], 9), names[one]

    order = sorted(range(count), key=place)
    numbers = list(dict.fromkeys(group[order]))
    return [
        Strength(
            votes.schemes[one],
            group=numbers.index(group[one]) + 1,
            score=float(np.exp(logs[one])) if intervals[one] else None,
            interval=intervals[one],
            wins=int(wins[one].sum()),
            losses=int(wins[:, one].sum()),
            undecided=int(ties[one].sum()),
        )
        for one in order
    ]


def _fit(points: Floats) -> tuple[Floats, Floats]:
    """Log strengths by Newton's method, and their covariance if votes were independent."""

    def likelihood(logs: Floats) -> float:
        return float((points * log_expit(logs[:, None] - logs)).sum())

    games, logs = points + points.T, np.zeros(len(points))
    for _ in range(_MOST_STEPS):
        chance = expit(logs[:, None] - logs)
        weight = games * chance * (1 - chance)
        # The pseudo-inverse keeps each group's mean at zero.
        covariance = np.linalg.pinv(np.diag(weight.sum(axis=1)) - weight, 1e-11, hermitian=True)
        step = covariance @ (points - games * chance).sum(axis=1)
        if np.abs(step).max() < _TOLERANCE:
            break
        while likelihood(logs + step) < likelihood(logs) * (1 + _TOLERANCE):
            step /= 2
        logs = logs + step
    return logs, covariance


def _intervals(votes: Votes, logs: Floats, covariance: Floats) -> list[Interval | None]:
    """Sandwich intervals, clustered as those of the shares are."""
    first, second = votes.offered
    outcome = np.where(votes.choice == NONE, 0.5, votes.choice == first)
    surprise = outcome - expit(logs[first] - logs[second])
    together: Ints = np.zeros_like(first)
    intervals: list[Interval | None] = []
    for one, row in enumerate(covariance):
        own = (first == one) | (second == one)
        if not own.any():
            intervals.append(None)
            continue
        spread = spread_of(surprise * (row[first] - row[second]), votes, together, 1)
        # Votes that happen to fit the model exactly, such as ties alone, must not give zero width.
        error = np.sqrt(max(spread.variance[0], row[one]))
        pairs = distinct(votes.pair[own])
        reach = error * quantile(np.minimum(spread.freedom, max(pairs - 1, 1)), ALPHA / 2)[0]
        intervals.append((float(np.exp(logs[one] - reach)), float(np.exp(logs[one] + reach))))
    return intervals

"""Bradley-Terry strengths of three or more schemes. An undecided vote is half a win for each.

Strengths exist only within a group whose members can all be reached from each other by wins
(Ford, 1957). Each such group is fitted apart, and no prior makes up a link between them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.special import expit, log_expit

from modeling.common.arrays import Floats, Ints
from modeling.common.settings import ALPHA
from modeling.stats.intervals import Interval, overall_spread, quantile
from modeling.stats.votes import NONE, Votes, one_a_pair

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


def bradley_terry(votes: Votes, allowance: float = 0) -> list[Strength]:
    """Strongest first. A group comes before any group that it has beaten."""
    count = len(votes.schemes)
    votes = votes.where(votes.matchup != NONE)
    first, second = votes.offered
    wins, ties = votes.wins(), _ties(votes)
    points = wins + ties / 2
    _, group = connected_components(points, connection="strong")
    logs, covariance = _fit(points * (group[:, None] == group))
    intervals = _intervals(votes.where(group[first] == group[second]), logs, covariance, allowance)

    below = np.isfinite(shortest_path(points, unweighted=True)).sum(axis=1)
    names = np.array(votes.schemes)
    first_name = {number: min(names[group == number]) for number in np.unique(group)}

    def place(one: int) -> tuple[int, str, float, str]:
        return -below[one], first_name[group[one]], -round(logs[one], 9), names[one]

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


def rough_strengths(points: Floats) -> Floats:
    """Log strengths that are always finite, as if each scheme had also drawn two votes.

    They rank schemes that have few votes, and are never shown as scores.
    """
    return _fit(points + (1 - np.eye(len(points))) / (len(points) - 1))[0]


def ranked(votes: Votes, first: str | None = None) -> list[str]:
    """All schemes, roughly the strongest first."""
    votes = votes.in_order_of_names()
    logs = dict(zip(votes.schemes, rough_strengths(points_of(votes)).round(9), strict=True))
    return sorted(logs, key=lambda name: (name != first, -logs[name]))


def points_of(votes: Votes) -> Floats:
    """[i, j]: the wins of i over j, and half of their undecided votes."""
    return votes.wins() + _ties(votes) / 2


def _ties(votes: Votes) -> Ints:
    count = len(votes.schemes)
    tied = votes.matchup[(votes.choice == NONE) & (votes.matchup != NONE)]
    ties = np.bincount(tied, minlength=count**2).reshape(count, count)
    return ties + ties.T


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


def _intervals(
    votes: Votes, logs: Floats, covariance: Floats, allowance: float
) -> list[Interval | None]:
    """Sandwich intervals, clustered as those of the shares are."""
    if not len(votes.pair):
        return [None] * len(logs)
    first, second = votes.offered
    outcome = np.where(votes.choice == NONE, 0.5, votes.choice == first)
    surprise = outcome - expit(logs[first] - logs[second])

    def by_scheme(at_first: Floats, at_second: Floats) -> sparse.csr_array:
        values, columns = np.column_stack([at_first, at_second]), np.column_stack([first, second])
        starts = np.arange(0, values.size + 1, 2)
        return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(first), len(logs)))

    spread = overall_spread(by_scheme(surprise, -surprise), covariance, votes)
    # Votes that happen to fit the model exactly, such as ties alone, must not give zero width.
    error = np.sqrt(np.maximum(spread.variance, covariance.diagonal()))
    once = one_a_pair(votes)
    pairs = np.bincount(np.concatenate([first[once], second[once]]), minlength=len(logs))
    freedom = np.minimum(spread.freedom, np.maximum(pairs - 1, 1))
    reach = error * (quantile(freedom, ALPHA / 2) + allowance)
    met = np.bincount(np.concatenate([first, second]), minlength=len(logs))
    ends = zip(np.exp(logs - reach).tolist(), np.exp(logs + reach).tolist(), strict=True)
    return [end if count else None for end, count in zip(ends, met, strict=True)]

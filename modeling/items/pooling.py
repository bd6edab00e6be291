"""Many people's opinions to a score for each item, and which may be called best and worst."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np

from modeling.common.arrays import Floats, Ints

WORST, NEUTRAL, BEST = 1.0, 3.0, 5.0
# Every item starts with this many opinions at the venue's mean. People differ about one dish far
# more than dishes differ from each other, so it takes many to move.
PRIOR_OPINIONS = 16
# Every item's spread starts here, so that a few people who agree do not give a tight interval.
PRIOR_SPREAD = 1.0
_JUST_BELOW = 0.01


def one_each(item: Ints, person: Ints, value: Floats) -> tuple[Ints, Floats]:
    """The item and the mean value of each pair of item and person."""
    people = person.max(initial=0) + 1
    pairs, pair = np.unique(item * people + person, return_inverse=True)
    return pairs // people, np.bincount(pair, value) / np.bincount(pair)


def shrunk_means(item: Ints, value: Floats, item_count: int) -> tuple[Floats, Floats, Floats]:
    """Each item's posterior mean and 95% interval, under a normal model of unknown variance."""
    from scipy.special import stdtrit  # late: it is slow to load, and web processes never rank

    venue_mean = value.mean() if len(value) else NEUTRAL
    weight = np.bincount(item, minlength=item_count) + PRIOR_OPINIONS
    offset = value - venue_mean
    shift = np.bincount(item, offset, item_count) / weight
    squares = np.bincount(item, offset**2, item_count) - weight * shift**2
    variance = (squares + PRIOR_OPINIONS * PRIOR_SPREAD**2) / weight
    margin = stdtrit(weight, 0.975) * np.sqrt(variance / weight)
    score = (venue_mean + shift).clip(WORST, BEST)
    return score, (score - margin).clip(min=WORST), (score + margin).clip(max=BEST)


def without_lone_winners(score: Floats, opinions: Ints) -> Floats:
    """Shrinking alone would leave one warm remark above well-liked items near the venue's mean."""
    best_attested = score[opinions > 1].max(initial=WORST)
    if best_attested <= NEUTRAL:
        return score  # no well-liked item is being passed
    return np.where(opinions > 1, score, np.minimum(score, best_attested - _JUST_BELOW))


_ERRORS_TO_AN_END = 2  # standard errors from a score to either end of its interval


class Judged(Protocol):
    score: float | None
    low: float | None
    high: float | None
    mentions: int
    quotes_for: str
    quotes_against: str


Row = TypeVar("Row", bound=Judged)


def best_and_worst(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Of one venue's rows in rank order: the best from the top, and the worst from the bottom.

    Each is a standard error or more from the venue's mean, and has a quote that says so.
    """
    judged = [
        (row, row.score, max(row.high - row.score, row.score - row.low) / _ERRORS_TO_AN_END)
        for row in rows
        if row.score is not None and row.low is not None and row.high is not None
    ]
    weights = [row.mentions + PRIOR_OPINIONS for row, _, _ in judged]
    mean = sum(w * score for w, (_, score, _) in zip(weights, judged, strict=True))
    mean /= sum(weights) or 1
    best = [r for r, score, error in judged if r.quotes_for and score - error >= max(mean, NEUTRAL)]
    worst = [r for r, score, error in judged if r.quotes_against and score + error <= mean]
    return best, worst[::-1]

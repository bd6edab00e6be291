"""Which of a venue's ranked items may be called its best and its worst."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from modeling.items.pooling import NEUTRAL, PRIOR_OPINIONS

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

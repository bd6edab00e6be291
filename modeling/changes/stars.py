"""Whether the period's mean stars differ from the past's, by a permutation test."""

import numpy as np

from modeling.changes.charts import chart_of
from modeling.changes.results import Finding
from modeling.changes.venue import Period, Venue
from modeling.common.arrays import Floats
from modeling.common.phrasing import counted

LEVEL = 0.005
_DRAWS = 4999
_FEWEST_REVIEWS = 3
_LEAST_MOVE = 0.25
_HOPELESS = 2  # standard errors
_QUOTES = 3


def find_stars(venue: Venue, period: Period) -> list[Finding]:
    period = period.among(~np.isnan(venue.stars))
    stars, earlier = venue.stars[period.now], venue.stars[period.before]
    if min(len(stars), len(earlier)) < _FEWEST_REVIEWS:
        return []
    now, before = float(stars.mean()), float(earlier.mean())
    if abs(now - before) < _LEAST_MOVE or (p_value := _p_value(stars, earlier)) > LEVEL:
        return []

    fell = now < before
    behind = period.now & (venue.stars < before if fell else venue.stars > before)
    tone = venue.statements["blame" if fell else "praise"]
    telling = np.flatnonzero(behind[venue.review_of] & (tone > 0))
    quoted = venue.best_of_each(telling, tone[telling])[:_QUOTES]
    return [
        Finding(
            "stars",
            "stars",
            f"Stars {'fell' if fell else 'rose'} from {before:.1f} to {now:.1f}",
            "worse" if fell else "better",
            f"{counted(len(stars), 'review')} gave {now:.1f} stars on average, "
            f"against {before:.1f} in the {len(earlier):,} before.",
            tuple(venue.ids[behind].tolist()),
            tuple(map(venue.quote, quoted)),
            chart_of(venue, period, venue.stars, "Average stars", "stars"),
            before,
            now,
            p_value,
        )
    ]


def _p_value(stars: Floats, earlier: Floats) -> float:
    """Twice the smaller tail, as most venues' stars lean far to one side."""
    pooled = np.concatenate((stars, earlier))
    error = pooled.std() * np.sqrt(1 / len(stars) + 1 / len(earlier))
    if abs(stars.mean() - earlier.mean()) < _HOPELESS * error:
        return 1.0
    values, counts = np.unique(pooled, return_counts=True)
    drawn = np.random.default_rng(0).multivariate_hypergeometric(counts, len(stars), _DRAWS)
    excess = (drawn @ values - stars.sum()).round(6)
    return min(2 * (1 + int(min((excess <= 0).sum(), (excess >= 0).sum()))) / (1 + _DRAWS), 1)

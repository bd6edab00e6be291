"""Measures the rankings of one corpus against graded reviews."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.evaluation import metrics
from modeling.evaluation.chance import Shuffled, shuffle_means
from modeling.schemes.ranking import Ranking
from modeling.text.corpus import Corpus

CHANCE = "chance"

Values = dict[str, dict[str, list[float]]]  # scheme → metric → a value for each venue


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    of_ranking: Callable[[Floats], Any]
    by_chance: Callable[[Floats], float]
    meaning: str


MP1 = Metric(
    *("mp1", "MP(1)", partial(metrics.precision, depth=1), metrics.chance_precision),
    "How often the first review is a planted one.",
)
MP5 = Metric(
    *("mp5", "MP(5)", metrics.precision, metrics.chance_precision),
    "The share of the first five reviews that are planted.",
)
MAP = Metric(
    *("map", "MAP", metrics.average_precision, metrics.chance_average_precision),
    "How near the top the planted reviews are. It is 1 if they come before all others.",
)
GRADED_MAP = replace(
    MAP, meaning="How near the top the reviews graded above 0 are. It is 1 if they all come first."
)
NDCG5 = Metric(
    *("ndcg5", "NDCG@5", metrics.ndcg, metrics.chance_ndcg),
    "How high the grades of the first five are, with earlier places counting more. It is 1 for "
    "the best possible five.",
)
PRECISION5 = Metric(
    *("precision5", "Precision@5", metrics.precision, metrics.chance_precision),
    "The share of the first five reviews that are graded above 0.",
)


@dataclass(frozen=True)
class Trial:
    """Plain data, so that workers can store it as JSON."""

    values: Values
    unavailable: dict[str, str]
    shuffled: Shuffled = field(default_factory=dict)

    def averaged(self) -> "Trial":
        means = {
            scheme: {metric: [fmean(found)] for metric, found in by_metric.items()}
            for scheme, by_metric in self.values.items()
        }
        return replace(self, values=means)


def trial_of(
    venues: Sequence[Mapping[str, float]],
    orders: Mapping[str, Sequence[Floats]],
    measures: Sequence[Metric],
    unavailable: dict[str, str],
) -> Trial:
    """`venues` have grades by id, and `orders` has each venue's grades as a scheme ranks them."""
    unordered = [np.array(list(venue.values())) for venue in venues]
    values = {CHANCE: {m.name: list(map(m.by_chance, unordered)) for m in measures}}
    for scheme, ordered in orders.items():
        values[scheme] = {m.name: [float(m.of_ranking(one)) for one in ordered] for m in measures}
    shuffled = shuffle_means(venues, {m.name: m.of_ranking for m in measures})
    return Trial(values, unavailable, shuffled)


def measure(
    corpus: Corpus,
    rankings: Sequence[Ranking],
    grades: Mapping[str, float],
    measures: Sequence[Metric],
    unavailable: dict[str, str],
) -> Trial:
    """The rankings are of the whole corpus. Only its graded reviews are measured."""
    ids = [review.review_id for review in corpus.reviews]
    grade = np.array([grades.get(one, np.nan) for one in ids], float)
    counted = ~np.isnan(grade) & np.isin(corpus.venue, corpus.venue[grade > 0])
    cuts = np.flatnonzero(np.diff(corpus.venue[counted])) + 1

    def by_venue(order: Ints) -> list[Ints]:
        return np.split(order[counted[order]], cuts)

    venues = [{ids[one]: grade[one] for one in venue} for venue in by_venue(np.arange(len(ids)))]
    orders = {r.scheme: [grade[venue] for venue in by_venue(r.order)] for r in rankings}
    return trial_of(venues, orders, measures, unavailable)

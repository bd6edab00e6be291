"""Measures the rankings of one corpus against graded reviews."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.corpus import Corpus
from modeling.evaluation import metrics
from modeling.ranking import Ranking

CHANCE = "chance"

Values = dict[str, dict[str, list[float]]]  # scheme → metric → a value for each venue


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    of_ranking: Callable[[Floats], float]
    by_chance: Callable[[Floats], float]


MP1 = Metric("mp1", "MP(1)", partial(metrics.precision, depth=1), metrics.chance_precision)
MP5 = Metric("mp5", "MP(5)", metrics.precision, metrics.chance_precision)
MAP = Metric("map", "MAP", metrics.average_precision, metrics.chance_average_precision)
NDCG5 = Metric("ndcg5", "NDCG@5", metrics.ndcg, metrics.chance_ndcg)
PRECISION5 = Metric("precision5", "Precision@5", metrics.precision, metrics.chance_precision)


@dataclass(frozen=True)
class Trial:
    """Plain data, so that workers can store it as JSON."""

    values: Values
    unavailable: dict[str, str]

    def averaged(self) -> "Trial":
        means = {
            scheme: {metric: [fmean(found)] for metric, found in by_metric.items()}
            for scheme, by_metric in self.values.items()
        }
        return Trial(means, self.unavailable)


def measure(
    corpus: Corpus,
    rankings: Sequence[Ranking],
    grades: Mapping[str, float],
    measures: Sequence[Metric],
) -> Values:
    """The rankings are of the whole corpus. Only its graded reviews are measured."""
    grade = np.array([grades.get(review.review_id, np.nan) for review in corpus.reviews], float)
    counted = ~np.isnan(grade) & np.isin(corpus.venue, corpus.venue[grade > 0])
    cuts = np.flatnonzero(np.diff(corpus.venue[counted])) + 1

    def by_venue(order: Ints) -> list[Floats]:
        return np.split(grade[order[counted[order]]], cuts)

    venues = by_venue(np.arange(len(grade)))
    values = {CHANCE: {m.name: list(map(m.by_chance, venues)) for m in measures}}
    for ranking in rankings:
        venues = by_venue(ranking.order)
        values[ranking.scheme] = {m.name: list(map(m.of_ranking, venues)) for m in measures}
    return values

"""Ranks one corpus by several schemes, and measures each against graded reviews."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.errors import SchemeUnavailableError
from modeling.evaluation import metrics
from modeling.ranking import rank_reviews
from modeling.schemes.base import Context, Scheme

CHANCE = "chance"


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

    values: dict[str, dict[str, list[float]]]  # scheme → metric → a value for each venue
    unavailable: dict[str, str] = field(default_factory=dict)

    def averaged(self) -> "Trial":
        means = {
            scheme: {metric: [fmean(found)] for metric, found in by_metric.items()}
            for scheme, by_metric in self.values.items()
        }
        return Trial(means, self.unavailable)


def run_trial(
    context: Context,
    schemes: Sequence[Scheme],
    grades: Mapping[str, float],
    measures: Sequence[Metric],
) -> Trial:
    """Schemes see the whole corpus and no grade. Only graded reviews are then measured."""
    corpus = context.corpus
    grade = np.array([grades.get(review.review_id, np.nan) for review in corpus.reviews], float)
    counted = ~np.isnan(grade) & np.isin(corpus.venue, corpus.venue[grade > 0])
    cuts = np.flatnonzero(np.diff(corpus.venue[counted])) + 1

    def by_venue(order: Ints) -> list[Floats]:
        return np.split(grade[order[counted[order]]], cuts)

    venues = by_venue(np.arange(len(grade)))
    trial = Trial({CHANCE: {m.name: list(map(m.by_chance, venues)) for m in measures}})
    for scheme in schemes:
        context.on_progress(f"Ranking by {scheme.label}", 0.0)
        try:
            venues = by_venue(rank_reviews(context, scheme).order)
        except SchemeUnavailableError as error:
            trial.unavailable[scheme.name] = str(error)
        else:
            trial.values[scheme.name] = {m.name: list(map(m.of_ranking, venues)) for m in measures}
    return trial

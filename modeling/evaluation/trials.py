"""The measures, and their values for the rankings of one corpus."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.evaluation import metrics
from modeling.evaluation.pseudo_venues import MixedReview, PseudoVenue
from modeling.evaluation.significance import Shuffled, shuffle_means
from modeling.files.reviews import Venue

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
NDCG10 = Metric(
    "ndcg10",
    "NDCG@10",
    partial(metrics.ndcg, depth=10),
    partial(metrics.chance_ndcg, depth=10),
    "The same for the first ten. An item's grade is its quarter by mean stars, from 4 down to 1.",
)
PLANTED_MEASURES = MP1, MP5, MAP
# As the papers print them. A database may reorder the keys of a stored report.
MEASURE_ORDER = [measure.name for measure in (MP1, MP5, NDCG5, NDCG10, PRECISION5, MAP)]


@dataclass(frozen=True)
class Trial:
    """Plain data, so that workers can store it as JSON."""

    values: Values
    unavailable: dict[str, str]
    shuffled: Shuffled = field(default_factory=dict)
    # Of pseudo-venues only: scheme → for each, the ranks of its reviews.
    ranks: dict[str, list[list[int]]] = field(default_factory=dict)
    pseudo_venues: list[PseudoVenue] = field(default_factory=list)

    def figures(self) -> dict[str, Any]:
        """All but the pseudo-venues, whose texts are stored apart."""
        return {name: value for name, value in vars(self).items() if name != "pseudo_venues"}

    @classmethod
    def stored(cls, figures: Mapping[str, Any], pseudo_venues: Sequence[Any]) -> "Trial":
        typed = [
            PseudoVenue(Venue(*host), Venue(*donor), list(map(MixedReview._make, reviews)))
            for host, donor, reviews in pseudo_venues
        ]
        return cls(**figures, pseudo_venues=typed)


def values_of(orders: Sequence[Floats], measures: Sequence[Metric]) -> dict[str, list[float]]:
    return {m.name: [float(m.of_ranking(one)) for one in orders] for m in measures}


def trial_of(
    venues: Sequence[Mapping[str, float]],
    orders: Mapping[str, Sequence[Floats]],
    measures: Sequence[Metric],
    unavailable: dict[str, str],
) -> Trial:
    """`venues` have grades by id, and `orders` has each venue's grades as a scheme ranks them."""
    unordered = [np.array(list(venue.values())) for venue in venues]
    values = {CHANCE: {m.name: list(map(m.by_chance, unordered)) for m in measures}}
    values |= {scheme: values_of(ordered, measures) for scheme, ordered in orders.items()}
    shuffled = shuffle_means(venues, {m.name: m.of_ranking for m in measures})
    return Trial(values, unavailable, shuffled)


def ranks_of(order: Ints) -> list[int]:
    return (np.argsort(order) + 1).tolist()

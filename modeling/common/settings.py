"""The settings of runs, studies and evaluations, with their defaults and limits."""

from collections.abc import Mapping
from dataclasses import dataclass

from modeling.common.errors import InputError

AGGREGATES = ("mean", "max")
ALPHA = 0.05  # the level of every test and interval in a report
UNDECIDED = "undecided"  # a vote for neither side, and so no system's name

# Every interface takes its bounds from here.
LIMITS: Mapping[str, tuple[float, float]] = {
    "topics": (2, 200),
    "rounds": (1, 500),
    "penalty": (0.1, 100),
    "min_count": (1, 100_000),
    "seed": (0, 2**31 - 1),
    "venues": (1, 10_000),
    "pairs_per_venue": (1, 50),
    "min_reviews": (2, 100_000),
    "datasets": (1, 100),
    "pseudo_venues": (1, 10_000),
    "planted_reviews": (1, 1000),
    "own_reviews": (1, 1000),
    "dimensions": (8, 512),
    "negatives": (1, 50),
    "edge_samples": (1000, 1_000_000_000),
    "window": (1, 20),
}

HELP: Mapping[str, str] = {
    "topics": "How many topics SAMR looks for. The paper uses 10 or 20.",
    "rounds": "EM rounds of the SAMR fit. The paper uses 25.",
    "penalty": "The L1 weight λ. A higher one leaves fewer deviations above zero.",
    "min_count": "Words seen fewer times than this are ignored.",
    "seed": "The same reviews, settings and seed always give the same ranking.",
    "aggregate": "A review's score is the mean or the maximum of its words' scores.",
    "venues": "How many venues to take for each two schemes.",
    "pairs_per_venue": "How many pairs to take from each venue.",
    "min_reviews": "Venues with fewer reviews than this are left out.",
    "datasets": "How many times the mixing is repeated. The paper uses 10.",
    "pseudo_venues": "How many mixed venues each dataset has. The paper uses 100.",
    "planted_reviews": "Reviews planted from a venue of a small category. The paper uses 5.",
    "own_reviews": "Reviews kept of the host, a venue of a large category. The paper uses 15.",
    "dimensions": "The length of each word's vector.",
    "negatives": "Random words set against each sampled edge.",
    "edge_samples": "The most edges to sample for one venue's embedding.",
    "window": "Words this near each other count as occurring together.",
}


def _check_limits(settings: object) -> None:
    for name, value in vars(settings).items():
        if name in LIMITS and not LIMITS[name][0] <= value <= LIMITS[name][1]:
            low, high = LIMITS[name]
            raise InputError(f"{name} must be between {low:,} and {high:,}, not {value}.")


@dataclass(frozen=True, kw_only=True)
class RankSettings:
    topics: int = 20
    rounds: int = 25
    penalty: float = 1.0
    min_count: int = 5
    seed: int = 0
    aggregate: str = "mean"
    stop_words: frozenset[str] | None = None  # None for those of the reviews' languages

    def __post_init__(self) -> None:
        _check_limits(self)
        if self.aggregate not in AGGREGATES:
            raise InputError(f"aggregate must be mean or max, not {self.aggregate!r}.")


@dataclass(frozen=True, kw_only=True)
class PairSettings:
    venues: int = 30
    pairs_per_venue: int = 3
    min_reviews: int = 15

    def __post_init__(self) -> None:
        _check_limits(self)


@dataclass(frozen=True, kw_only=True)
class MixSettings:
    datasets: int = 10
    pseudo_venues: int = 100
    planted_reviews: int = 5
    own_reviews: int = 15
    large_categories: tuple[str, ...] = ()  # by default the three with the most venues
    small_categories: tuple[str, ...] = ()  # by default all others

    def __post_init__(self) -> None:
        _check_limits(self)


@dataclass(frozen=True, kw_only=True)
class ItemSettings:
    """All but the seed shape only the embedding scheme and its baselines."""

    seed: int = 0
    dimensions: int = 64
    negatives: int = 5
    edge_samples: int = 20_000_000
    window: int = 3
    min_count: int = 5
    positive_words: frozenset[str] | None = None  # None for the built-in list

    def __post_init__(self) -> None:
        _check_limits(self)

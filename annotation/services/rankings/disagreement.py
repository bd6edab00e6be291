"""Where two of a run's rankings disagree: by venue, and within one venue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction

from annotation.models import Correlations, RankedReview, Review, Run, Venue
from annotation.services.operations.bulk import Batch
from modeling.common.arrays import Floats, Ints
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.evaluation.correlation import correlations
from modeling.evaluation.disagreement import most_opposed

# A stored format. Only venues with a defined ρ are kept, lowest first.
_STORED = np.dtype([("venue", "<i8"), ("reviews", "<i4"), ("spearman", "<f8")])
_PAPERS_SCHEMES = ["samr-vt", "chi2"]
_KEYS_A_QUERY = 10_000


def store_correlations(
    run: Run, venues: Ints, scores: Mapping[str, Floats], *, batch: Batch = transaction.atomic
) -> None:
    """Each review's venue's primary key, and by scheme its score."""
    keys, group, sizes = np.unique(venues, return_inverse=True, return_counts=True)
    for (first, second), rho in correlations(group, dict(sorted(scores.items()))):
        table = np.rec.fromarrays([keys, sizes, rho], dtype=_STORED)
        order = np.argsort(rho, kind="stable")[: np.count_nonzero(~np.isnan(rho))]
        row = Correlations(run=run, first=first, second=second, venues=table[order].tobytes())
        with batch():  # an attempt that was killed, or another request, may have stored the same
            Correlations.objects.bulk_create([row], ignore_conflicts=True)


class VenueCorrelation(NamedTuple):
    venue: Venue
    review_count: int
    spearman: float


@dataclass(frozen=True)
class CorrelatedVenues:
    """Least correlated first. A slice reads only its own venues."""

    table: np.ndarray

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, places: slice) -> list[VenueCorrelation]:
        rows = self.table[places].tolist()
        venues = Venue.everything.in_bulk([row[0] for row in rows])
        return [VenueCorrelation(venues[key], *rest) for key, *rest in rows]

    def among(self, keys: Sequence[int]) -> "CorrelatedVenues":
        return CorrelatedVenues(self.table[np.isin(self.table["venue"], keys)])

    def mean(self, count: int | None = None) -> float:
        return float(self.table["spearman"][:count].mean())


class ComparedReview(NamedTuple):
    review: Review
    rank_a: int
    score_a: float | None
    rank_b: int
    score_b: float | None
    pair: int | None  # 1 for the most disagreeing
    favoured_by: str  # the scheme that puts it above the other review of its pair


@dataclass(frozen=True)
class SideBySide:
    """One venue's reviews in the first scheme's order. A slice reads only its own texts."""

    schemes: Sequence[str]
    reviews: Ints
    ranks: np.ndarray  # a row for each scheme, like `scores`
    scores: np.ndarray
    spearman: float | None
    pairs: list[tuple[int, int]]  # places, with the first scheme's choice first

    def __len__(self) -> int:
        return len(self.reviews)

    def __getitem__(self, places: slice) -> list[ComparedReview]:
        return self.at(range(len(self))[places])

    def by_second(self, places: slice) -> list[ComparedReview]:
        return self.at(np.argsort(self.ranks[1])[places].tolist())

    def at(self, places: Sequence[int]) -> list[ComparedReview]:
        marks = {
            place: (number, scheme)
            for number, pair in enumerate(self.pairs, start=1)
            for place, scheme in zip(pair, self.schemes, strict=True)
        }
        reviews = Review.everything.in_bulk(self.reviews[places].tolist())

        def compared(place: int) -> ComparedReview:
            rank_a, rank_b = self.ranks[:, place].tolist()
            a, b = (None if np.isnan(one) else one for one in self.scores[:, place].tolist())
            review = reviews[self.reviews[place]]
            return ComparedReview(review, rank_a, a, rank_b, b, *marks.get(place, (None, "")))

        return list(map(compared, places))


class Disagreement:
    """Of a finished run. By default between the paper's two schemes, or else the first two."""

    def __init__(self, run: Run, schemes: Sequence[str] = ()) -> None:
        self.run, self.rankings = run, dict(run.published_rankings.values_list("scheme", "pk"))
        if len(self.rankings) < 2:
            raise InputError(f"{run} has only one ranking. It takes two schemes to disagree.")
        if not schemes:
            has_both = self.rankings.keys() >= set(_PAPERS_SCHEMES)
            schemes = _PAPERS_SCHEMES if has_both else list(self.rankings)[:2]
        if len(schemes) != 2 or schemes[0] == schemes[1]:
            raise InputError("Choose two different schemes.")
        for scheme in schemes:
            if scheme not in self.rankings:
                known = ", ".join(self.rankings)
                raise InputError(f"{run} has no ranking by '{scheme}'. It has {known}.")
        self.schemes = list(schemes)

    def usual_min_reviews(self) -> int:
        """A study's, unless no venue is that large."""
        usual = PairSettings.min_reviews
        return usual if (self._table["reviews"] >= usual).any() else 2

    def venues(self, min_reviews: int | None = None) -> CorrelatedVenues:
        least = min_reviews or self.usual_min_reviews()
        return CorrelatedVenues(self._table[self._table["reviews"] >= least])

    @cached_property
    def _table(self) -> np.ndarray:
        first, second = sorted(self.schemes)
        stored = self.run.correlations.filter(first=first, second=second)
        if not stored.exists():  # the run is from before they were kept
            rows = [self._rows(scheme) for scheme in self.schemes]
            scores = {scheme: own[3] for scheme, own in zip(self.schemes, rows, strict=True)}
            store_correlations(self.run, rows[0][1].astype(np.int64), scores)
        return np.frombuffer(stored.get().venues, _STORED)

    def _rows(self, scheme: str, **only: Any) -> np.ndarray:
        """Rows of reviews, venues, ranks and scores, by review. NaN stands for no score."""
        rows = RankedReview.objects.filter(ranking=self.rankings[scheme], **only)
        fetched = rows.values_list("review", "venue", "rank", "score").iterator(_KEYS_A_QUERY)
        table = np.fromiter(fetched, (np.float64, 4))
        return table[np.argsort(table[:, 0])].T

    def side_by_side(self, venue: Venue) -> SideBySide:
        """The marked pairs are those that a study of the two schemes would take."""
        both = np.array([self._rows(scheme, venue=venue) for scheme in self.schemes])
        both = both[:, :, np.argsort(both[0, 2])]
        reviews, ranks, scores = both[0, 0].astype(np.int64), both[:, 2].astype(int), both[:, 3]

        def texts_of(places: list[int]) -> list[str]:
            keys, texts = reviews[places].tolist(), dict[int, str]()
            for some in batched(keys, _KEYS_A_QUERY):
                texts.update(Review.everything.filter(pk__in=some).values_list("pk", "text"))
            return [texts[key] for key in keys]

        rho, pairs = most_opposed(scores[0], scores[1], texts_of, PairSettings.pairs_per_venue)
        return SideBySide(self.schemes, reviews, ranks, scores, rho, pairs)

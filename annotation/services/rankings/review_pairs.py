"""Pairs of reviews that two of a run's schemes order oppositely."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from annotation.models import RankedReview, Ranking, Review, StudySource
from annotation.services.rankings.learning import trained_pairs
from annotation.services.studies.pairs import NewGroup, NewPair, NewText
from modeling.common.arrays import Floats, Ints
from modeling.common.batches import batched
from modeling.evaluation.disagreement import choose_pairs
from modeling.text.words import wording_key

REVIEW_WORDING = {
    "noun": "review",
    "group_noun": "venue",
    "question": "Which review would the owner find more unexpected?",
    "instructions": """\
You see a venue and two reviews of it.
Imagine that you own the venue, and know it well.
Choose the review that would surprise you more, whether it is good news or bad.
If you cannot tell, choose Undecided.""",
}
_REVIEWS_A_QUERY = 10_000


@dataclass(frozen=True)
class _Scores:
    """By venue, in rank order."""

    venues: Ints
    reviews: Ints
    scores: Floats

    def in_order_of(self, other: "_Scores") -> Floats:
        aligned = np.empty_like(self.scores)
        aligned[np.argsort(other.reviews)] = self.scores[np.argsort(self.reviews)]
        return aligned


@dataclass
class ReviewPairs:
    source: StudySource
    groups: Mapping[int, NewGroup]  # by venue
    rng: np.random.Generator
    texts: dict[int, NewText] = field(default_factory=dict)

    @cached_property
    def avoid(self) -> set[frozenset[int]]:
        """It grows, so that nobody is asked about the same two reviews twice."""
        return trained_pairs(self.source.study.schemes)

    @cached_property
    def scores(self) -> list[_Scores]:
        rankings = dict(
            Ranking.objects.filter(run=self.source.run_id or 0, published=True).values_list(
                "scheme", "pk"
            )
        )
        return [_load_scores(rankings[scheme]) for scheme in self.source.study.schemes]

    def choose(self, scheme_a: int, scheme_b: int) -> tuple[list[NewPair], str]:
        """With a note if they are fewer than were asked for."""
        a, b = self.scores[scheme_a], self.scores[scheme_b]
        selection = choose_pairs(
            np.unique(a.venues, return_inverse=True)[1],
            a.scores,
            b.in_order_of(a),
            lambda places: self._texts_of(a.reviews[places].tolist()),
            self.source.settings,
            sample_by=self.rng if self.source.is_sampled else None,
            avoid=self.avoid,
        )
        pairs = []
        for pair in selection.pairs:
            one, other = (self.texts[int(a.reviews[at])] for at in (pair.review_a, pair.review_b))
            self.avoid.add(frozenset([wording_key(one.text), wording_key(other.text)]))
            group = self.groups[int(a.venues[pair.review_a])]
            pairs.append(
                NewPair(group, scheme_a, scheme_b, one, other, "", pair.spearman, pair.rank_gap)
            )
        return pairs, selection.shortfall

    def _texts_of(self, reviews: list[int]) -> list[str]:
        """As the run saw them, though an edit or a merge may have replaced them since."""
        missing = [pk for pk in reviews if pk not in self.texts]
        for some in batched(missing, _REVIEWS_A_QUERY):
            rows = Review.everything.filter(pk__in=some).values_list("pk", "key", "text")
            self.texts.update((pk, NewText(key, text)) for pk, key, text in rows)
        return [self.texts[pk].text for pk in reviews]


def _load_scores(ranking_id: int) -> _Scores:
    rows = RankedReview.objects.filter(ranking=ranking_id).values_list("venue", "review", "score")
    table = np.array(list(rows), np.float64)  # None becomes NaN
    return _Scores(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2])

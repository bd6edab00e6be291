"""The job that chooses a study's pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean

import numpy as np

from annotation.models import Pair, RankedReview, Review, Study
from annotation.services.operations.bulk import delete_rows, insert_rows
from annotation.services.operations.claims import Claim
from annotation.services.rankings.learning import trained_pairs
from modeling.common.arrays import Floats, Ints
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.evaluation.disagreement import Selection, choose_pairs
from modeling.schemes import label_of
from modeling.text.words import wording_key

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
class _Chooser:
    study: Study
    avoid: set[frozenset[int]]  # grows, so that nobody is asked about the same two reviews twice
    rng: np.random.Generator
    texts: dict[int, str] = field(default_factory=dict)

    def choose(self, a: _Scores, b: _Scores) -> Selection:
        selection = choose_pairs(
            np.unique(a.venues, return_inverse=True)[1],
            a.scores,
            b.in_order_of(a),
            lambda places: self._texts_of(a.reviews[places].tolist()),
            self.study.settings,
            sample_by=self.rng if self.study.sampling == Study.Sampling.RANDOM else None,
            avoid=self.avoid,
        )
        for pair in selection.pairs:
            reviews = a.reviews[[pair.review_a, pair.review_b]].tolist()
            self.avoid.add(frozenset(wording_key(self.texts[review]) for review in reviews))
        return selection

    def _texts_of(self, reviews: list[int]) -> list[str]:
        """As the run saw them, though an edit or a merge may have replaced them since."""
        missing = [pk for pk in reviews if pk not in self.texts]
        for some in batched(missing, _REVIEWS_A_QUERY):
            self.texts.update(Review.everything.filter(pk__in=some).values_list("pk", "text"))
        return [self.texts[pk] for pk in reviews]


def choose_study_pairs(claim: Claim) -> None:
    with claim.batch():
        study = Study.objects.get(job=claim.job_id)
    delete_rows(study.pairs.all())  # left by an attempt that was killed
    rankings = dict(study.run.published_rankings.values_list("scheme", "pk"))
    scores = [_load_scores(rankings[scheme]) for scheme in study.schemes]
    chooser = _Chooser(study, trained_pairs(study.schemes), np.random.default_rng(study.seed))
    matches = list(combinations(range(len(scores)), 2))
    rows: list[dict[str, float]] = []
    notes = []
    for done, (a, b) in enumerate(matches):
        title = f"{label_of(study.schemes[a])} and {label_of(study.schemes[b])}"
        claim.report(done / len(matches), f"Comparing {title}")
        try:
            selection = chooser.choose(scores[a], scores[b])
        except InputError as error:
            note = str(error)
        else:
            note = selection.shortfall
            found = _rows(selection, scores[a], chooser.texts)
            rows += [row | {"scheme_a": a, "scheme_b": b} for row in found]
        if note:
            notes.append(f"{title}: {note}" if len(matches) > 1 else note)
    if not rows:
        raise InputError("\n".join(notes))
    _save(claim, study, rows, "\n".join(notes), chooser.rng)


def _load_scores(ranking_id: int) -> _Scores:
    rows = RankedReview.objects.filter(ranking=ranking_id).values_list("venue", "review", "score")
    table = np.array(list(rows), np.float64)  # None becomes NaN
    return _Scores(table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2])


def _rows(selection: Selection, by: _Scores, texts: dict[int, str]) -> Iterator[dict[str, float]]:
    for pair in selection.pairs:
        review_a, review_b = int(by.reviews[pair.review_a]), int(by.reviews[pair.review_b])
        yield {
            "venue_id": int(by.venues[pair.review_a]),
            "review_a_id": review_a,
            "review_b_id": review_b,
            "length_a": len(texts[review_a]),
            "length_b": len(texts[review_b]),
            "spearman": pair.spearman,
            "rank_gap": pair.rank_gap,
        }


def _save(
    claim: Claim, study: Study, rows: list[dict[str, float]], notes: str, rng: np.random.Generator
) -> None:
    turns, sides = rng.permutation(len(rows)).tolist(), rng.permutation(len(rows)).tolist()
    columns = [*rows[0], "study_id", "number", "turn", "a_first", "taken", "filled"]
    values = (
        (*row.values(), study.pk, place + 1, turns[place], sides[place] % 2 == 0, 0, False)
        for place, row in enumerate(rows)
    )
    insert_rows(Pair, columns, values, batch=claim.batch)
    rho = {(row["scheme_a"], row["scheme_b"], row["venue_id"]): row["spearman"] for row in rows}
    with claim.finishing():
        Study.objects.filter(pk=study.pk).update(
            pair_count=len(rows),
            mean_spearman=fmean(rho.values()),
            mean_length=fmean(row["length_a"] + row["length_b"] for row in rows),
            shortfall=notes,
        )

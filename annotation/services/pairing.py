"""The job that chooses a study's pairs."""

import random

import numpy as np

from annotation.models import Pair, RankedReview, Review, Study
from annotation.services.bulk import insert_rows
from annotation.services.claims import Claim
from modeling.evaluation.disagreement import Selection, choose_pairs


def choose_study_pairs(claim: Claim) -> None:
    with claim.batch():
        study = Study.objects.get(job=claim.job_id)
        study.pairs.all().delete()  # left by an attempt that was killed
    claim.report(0.2, "Comparing the two rankings")
    venues, reviews, first = _load_scores(study.ranking_a_id)
    _, second_reviews, second = _load_scores(study.ranking_b_id)
    aligned = np.empty_like(second)
    aligned[np.argsort(reviews)] = second[np.argsort(second_reviews)]

    def texts_of(places: list[int]) -> list[str]:
        wanted = Review.objects.filter(venue__in=np.unique(venues[places]).tolist())
        texts = dict(wanted.values_list("pk", "text"))
        return [texts[pk] for pk in reviews[places].tolist()]

    venue_numbers = np.unique(venues, return_inverse=True)[1]
    selection = choose_pairs(venue_numbers, first, aligned, texts_of, study.settings)
    _save_pairs(claim, study, selection, venues.tolist(), reviews.tolist())


def _load_scores(ranking_id: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = RankedReview.objects.filter(ranking=ranking_id).values_list("venue", "review", "score")
    table = np.array(list(rows), np.float64)  # None becomes NaN
    return table[:, 0].astype(np.int64), table[:, 1].astype(np.int64), table[:, 2]


def _save_pairs(
    claim: Claim, study: Study, selection: Selection, venues: list[int], reviews: list[int]
) -> None:
    sides = [number % 2 == 0 for number in range(len(selection.pairs))]
    random.SystemRandom().shuffle(sides)
    columns = "study_id number venue_id review_a_id review_b_id spearman rank_gap a_first"
    rows = (
        (
            study.pk,
            number,
            venues[pair.review_a],
            reviews[pair.review_a],
            reviews[pair.review_b],
            pair.spearman,
            pair.rank_gap,
            sides[number - 1],
        )
        for number, pair in enumerate(selection.pairs, start=1)
    )
    insert_rows(Pair, columns.split(), rows, batch=claim.batch)
    with claim.finishing():
        Study.objects.filter(pk=study.pk).update(
            pair_count=len(selection.pairs),
            mean_spearman=selection.mean_spearman,
            shortfall=selection.shortfall,
        )

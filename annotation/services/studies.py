"""Creating a study, choosing its pairs, and opening, pausing and closing it."""

import random
from dataclasses import asdict

import numpy as np
from django.db import transaction

from annotation.models import Job, Pair, RankedReview, Ranking, Review, Run, Study
from annotation.services.bulk import delete_rows, insert_rows
from annotation.services.claims import Claim
from annotation.services.errors import ConflictError
from annotation.services.jobs import queue_job
from modeling.errors import InputError
from modeling.evaluation.disagreement import Selection, choose_pairs
from modeling.settings import PairSettings

Status = Study.Status
# Closing is final, so that results which were reported stay as they were.
_MAY_FOLLOW = {
    Status.OPEN: (Status.DRAFT, Status.PAUSED),
    Status.PAUSED: (Status.OPEN,),
    Status.CLOSED: (Status.OPEN, Status.PAUSED),
}


@transaction.atomic
def create_study(
    run: Run,
    *,
    scheme_a: str,
    scheme_b: str,
    settings: PairSettings,
    name: str = "",
    simulated: bool = False,
) -> Study:
    if not run.job.finished:
        raise ConflictError(f"{run} has not finished, so it has no rankings to compare.")
    if scheme_a == scheme_b:
        raise InputError("Choose two different schemes.")
    a, b = _ranking(run, scheme_a), _ranking(run, scheme_b)
    return Study.objects.create(
        run=run,
        name=name or f"{a} against {b}",
        ranking_a=a,
        ranking_b=b,
        simulated=simulated,
        job=queue_job(Job.Task.CHOOSE_PAIRS),
        **asdict(settings),
    )


def _ranking(run: Run, scheme: str) -> Ranking:
    rankings = {ranking.scheme: ranking for ranking in run.published_rankings}
    if scheme not in rankings:
        raise InputError(f"{run} has no '{scheme}' ranking. It has {', '.join(rankings)}.")
    return rankings[scheme]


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


def set_study_status(study: Study, status: Status) -> None:
    Study.objects.filter(pk=study.pk, pair_count__gt=0, status__in=_MAY_FOLLOW[status]).update(
        status=status
    )
    study.refresh_from_db()
    if not study.pair_count:
        raise ConflictError("The study has no pairs yet.")
    if study.status != status:
        verb = "opened" if status == Status.OPEN else status
        raise ConflictError(f"The study is {study.status}, so it cannot be {verb}.")


def discard_study(study: Study) -> None:
    """Delete a study that was never opened, and so has no votes."""
    with transaction.atomic():
        if not Study.objects.filter(pk=study.pk, status=Status.DRAFT).update(pair_count=0):
            raise ConflictError("A study that has been opened cannot be discarded. Close it.")
        Job.objects.filter(pk=study.job_id).update(status=Job.Status.CANCELLED)
    delete_rows(study.pairs.all())
    study.job.delete()

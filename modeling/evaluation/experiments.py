"""The two evaluations. Each is some trials, which can run anywhere, and a report of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from modeling.common.arrays import Ints
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation.pseudo_venues import (
    PseudoVenue,
    blind_rows,
    draw_pseudo_venues,
    mix,
    plan_mixing,
)
from modeling.evaluation.report import Report, build_report
from modeling.evaluation.results import (
    NOTHING_MIXED,
    Results,
    check_outside_name,
    scores_by_dataset,
)
from modeling.evaluation.trials import (
    GRADED_MAP,
    MAP,
    NDCG5,
    PLANTED_MEASURES,
    PRECISION5,
    Metric,
    Trial,
    ranks_of,
    trial_of,
)
from modeling.files.reviews import Review, venues_of
from modeling.files.writing import Row
from modeling.reader.fitted import count_fitted
from modeling.reader.reading import Reader
from modeling.schemes.base import Scheme
from modeling.schemes.learned.names import learned_name
from modeling.schemes.ranking import prepare, rank_reviews, try_each

# Shares of the graded reviews. A few short texts, such as "Great food", are in any corpus.
_SOME_FITTED, _MANY_FITTED = 0.03, 0.1


@dataclass(frozen=True)
class _Ranked:
    """The graded reviews of each venue that has a grade above 0, by venue id."""

    grades: list[dict[str, float]]  # by review id, in the order that settles ties
    orders: dict[str, list[Ints]]  # scheme → their places there, highest rank first
    unavailable: dict[str, str]

    def trial(self, measures: Sequence[Metric]) -> Trial:
        grades = [np.array(list(venue.values())) for venue in self.grades]
        orders = {
            scheme: [venue[order] for venue, order in zip(grades, found, strict=True)]
            for scheme, found in self.orders.items()
        }
        return trial_of(self.grades, orders, measures, self.unavailable)


@dataclass(frozen=True)
class Contest:
    reviews: list[Review]
    schemes: Sequence[Scheme]
    settings: RankSettings
    reader: Reader | None = None

    def rank(
        self, reviews: Sequence[Review], grades: Mapping[str, float], on_progress: Progress
    ) -> _Ranked:
        """Every review is ranked. Only the graded ones' order is kept, to spare memory."""
        context = prepare(reviews, self.settings, self.reader)
        corpus = context.corpus
        grade = np.fromiter((grades.get(one.review_id, np.nan) for one in corpus.reviews), float)
        kept = np.flatnonzero(~np.isnan(grade) & np.isin(corpus.venue, corpus.venue[grade > 0]))
        venues = np.split(kept, np.flatnonzero(np.diff(corpus.venue[kept])) + 1)

        def orders(scheme: Scheme, report: Progress) -> tuple[str, list[Ints]]:
            context.on_progress = report
            rank = rank_reviews(context, scheme).rank
            return scheme.name, [np.argsort(rank[venue]) for venue in venues]

        found, unavailable = try_each(self.schemes, orders, on_progress)
        graded = [{corpus.reviews[one].review_id: grade[one] for one in venue} for venue in venues]
        return _Ranked(graded, dict(found), unavailable)

    @property
    def labels(self) -> dict[str, str]:
        return {scheme.name: scheme.label for scheme in self.schemes}

    def coverage_notes(self, review_ids: Collection[str]) -> list[str]:
        """Missing scores would otherwise look like a poor ranker."""
        lacking = {
            s.name: len(review_ids) - sum(map(s.outside().__contains__, review_ids))
            for s in self.schemes
            if s.outside
        }
        return [
            f"{name} has no score for {count:,} of {counted(len(review_ids), 'review')}, which it "
            "ranks last, in no order."
            for name, count in lacking.items()
            if count
        ]


class Experiment(Protocol):
    trial_count: int

    def trial(self, number: int, on_progress: Progress) -> Trial: ...

    def report(self, trials: Sequence[Trial]) -> Report: ...


class PseudoVenueExperiment:
    """The paper's section 6: does a scheme put the planted reviews first?"""

    def __init__(self, contest: Contest, settings: MixSettings) -> None:
        self.contest, self.settings, self.trial_count = contest, settings, settings.datasets
        sizes = Counter(review.venue_id for review in contest.reviews)
        self.plan = plan_mixing(
            {v: sizes[v.venue_id] for v in venues_of(contest.reviews)}, settings
        )

    def pseudo_venues(self, number: int) -> list[PseudoVenue]:
        reviews, seed = self.contest.reviews, self.contest.settings.seed
        return draw_pseudo_venues(reviews, self.plan, self.settings, seed=seed, number=number)

    def mixed_rows(self, number: int) -> Iterator[Row]:
        """A dataset for an outside ranker, in MIXED_COLUMNS. Nothing is fitted."""
        return blind_rows(self.contest.reviews, self.pseudo_venues(number), number)

    def trial(self, number: int, on_progress: Progress) -> Trial:
        drawn = self.pseudo_venues(number)
        mixed = {review.review_id: review for one in drawn for review in one.reviews}
        grades = {review_id: float(review.planted) for review_id, review in mixed.items()}
        ranked = self.contest.rank(list(mix(self.contest.reviews, drawn)), grades, on_progress)
        return replace(
            ranked.trial(PLANTED_MEASURES),
            ranks={scheme: list(map(ranks_of, found)) for scheme, found in ranked.orders.items()},
            pseudo_venues=[
                one._replace(reviews=[mixed[review_id] for review_id in ids])
                for one, ids in zip(drawn, ranked.grades, strict=True)
            ],
        )

    def report(self, trials: Sequence[Trial]) -> Report:
        design = (
            f"{counted(self.trial_count, 'dataset')} of {counted(self.plan.count, 'pseudo-venue')}"
            f", each with {self.settings.planted_reviews} planted among "
            f"{counted(self.settings.planted_reviews + self.settings.own_reviews, 'review')}."
        )
        notes = [design, *self.plan.notes] + [
            f"The scores of {scheme.name} were fixed before the mixing, unlike the others."
            for scheme in self.contest.schemes
            if scheme.outside
        ]
        notes += self.contest.coverage_notes([review.review_id for review in self.contest.reviews])
        labels = self.contest.labels
        return build_report(trials, PLANTED_MEASURES, headline=MAP, notes=notes, labels=labels)


class GradedExperiment:
    """Does a scheme put the reviews with the highest grades first?"""

    _MEASURES = NDCG5, PRECISION5, GRADED_MAP
    trial_count = 1

    def __init__(self, contest: Contest, grades: Mapping[str, float]) -> None:
        self.contest, self.grades = contest, grades
        graded = [review for review in contest.reviews if review.review_id in grades]
        if not graded:
            raise InputError("No review_id in the grades is the id of one of these reviews.")
        measured = {r.venue_id: r.venue_name for r in graded if grades[r.review_id] > 0}
        self.venues = sorted((key, name or key) for key, name in measured.items())
        if not measured:
            raise InputError("None of these reviews has a grade above 0.")
        self.notes = [
            f"{counted(len(graded), 'graded review')}. The figures are means over the "
            f"{counted(len(measured), 'venue')} with a grade above 0."
        ]
        if unmatched := len(grades) - len(graded):
            self.notes.append(f"Ignored {counted(unmatched, 'grade')} of other reviews.")
        self.notes += contest.coverage_notes([review.review_id for review in graded])
        self.fitted = [scheme.name for scheme in contest.schemes if _rests_on_model(scheme.name)]
        seen = count_fitted(review.text for review in graded) if self.fitted else 0
        if seen < _MANY_FITTED * len(graded):
            self.fitted = []
        if seen >= _SOME_FITTED * len(graded):
            self.notes.append(
                f"The model behind Surprise was fitted on {seen:,} of the "
                f"{counted(len(graded), 'graded review')}, and scores lower on reviews that it "
                "has not seen."
            )

    def trial(self, number: int, on_progress: Progress) -> Trial:
        return self.contest.rank(self.contest.reviews, self.grades, on_progress).trial(
            self._MEASURES
        )

    def report(self, trials: Sequence[Trial]) -> Report:
        return build_report(
            trials,
            self._MEASURES,
            headline=NDCG5,
            venues=self.venues,
            notes=self.notes,
            labels=self.contest.labels,
            fitted=self.fitted,
        )


def _rests_on_model(scheme: str) -> bool:
    return scheme == "surprise" or learned_name(scheme) is not None


def experiment_of(
    contest: Contest, settings: MixSettings, grades: Mapping[str, float] | None
) -> Experiment:
    if grades is None:
        return PseudoVenueExperiment(contest, settings)
    return GradedExperiment(contest, grades)


def mixing_of(experiment: Experiment) -> PseudoVenueExperiment:
    if not isinstance(experiment, PseudoVenueExperiment):
        raise InputError(NOTHING_MIXED)
    return experiment


def run_experiment(
    experiment: Experiment,
    on_progress: Progress = ignore_progress,
    mixed_scores: Mapping[str, Mapping[str, float]] | None = None,
) -> Results:
    """Every trial, in this process. `mixed_scores` has outside rankers' scores, by their names."""
    count, outside = experiment.trial_count, mixed_scores or {}
    for name, scores in outside.items():  # now, and not after minutes of fitting
        mixing = mixing_of(experiment)
        check_outside_name(name, mixing.contest.labels)
        scores_by_dataset(scores, [mixing.pseudo_venues(number) for number in range(count)])

    def trial(number: int) -> Trial:
        place = f"Dataset {number + 1} of {count}: " if count > 1 else ""
        return experiment.trial(
            number, lambda step, share: on_progress(place + step, (number + share) / count)
        )

    trials = [trial(number) for number in range(count)]
    results = Results(experiment.report(trials), trials)
    for name, scores in outside.items():
        results = results.with_scores(name, scores)
    return results

"""The two evaluations. Each is some trials, which can run anywhere, and a report of them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation.pseudo_venues import mix, plan_mixing
from modeling.evaluation.report import Report, build_report
from modeling.evaluation.trials import (
    GRADED_MAP,
    MAP,
    MP1,
    MP5,
    NDCG5,
    PRECISION5,
    Metric,
    Trial,
    measure,
)
from modeling.files.reviews import Review, venues_of
from modeling.reader.fitted import count_fitted
from modeling.reader.reading import Reader
from modeling.schemes.base import Scheme
from modeling.schemes.learned_names import learned_name
from modeling.schemes.ranking import prepare, rank_by_each

# Shares of the graded reviews. A few short texts, such as "Great food", are in any corpus.
_SOME_FITTED, _MANY_FITTED = 0.03, 0.1


@dataclass(frozen=True)
class Contest:
    reviews: list[Review]
    schemes: Sequence[Scheme]
    settings: RankSettings
    reader: Reader | None = None

    def trial(
        self,
        reviews: Sequence[Review],
        grades: Mapping[str, float],
        measures: Sequence[Metric],
        on_progress: Progress,
    ) -> Trial:
        context = prepare(reviews, self.settings, self.reader)
        rankings, unavailable = rank_by_each(context, self.schemes, on_progress)
        return measure(context.corpus, rankings, grades, measures, unavailable)

    @property
    def labels(self) -> dict[str, str]:
        return {scheme.name: scheme.label for scheme in self.schemes}

    def coverage_notes(self, review_ids: Collection[str]) -> list[str]:
        """Missing scores would otherwise look like a poor ranker."""
        lacking = {
            s.name: len(set(review_ids) - s.outside().keys()) for s in self.schemes if s.outside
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

    _MEASURES = MP1, MP5, MAP

    def __init__(self, contest: Contest, settings: MixSettings) -> None:
        self.contest, self.settings, self.trial_count = contest, settings, settings.datasets
        sizes = Counter(review.venue_id for review in contest.reviews)
        self.plan = plan_mixing(
            {v: sizes[v.venue_id] for v in venues_of(contest.reviews)}, settings
        )

    def trial(self, number: int, on_progress: Progress) -> Trial:
        contest, seed = self.contest, self.contest.settings.seed
        reviews, grades = mix(contest.reviews, self.plan, self.settings, seed=seed, number=number)
        return contest.trial(reviews, grades, self._MEASURES, on_progress).averaged()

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
        return build_report(
            trials,
            self._MEASURES,
            headline=MAP,
            unit="dataset",
            notes=notes,
            labels=self.contest.labels,
        )


class GradedExperiment:
    """Does a scheme put the reviews with the highest grades first?"""

    _MEASURES = NDCG5, PRECISION5, GRADED_MAP
    trial_count = 1

    def __init__(self, contest: Contest, grades: Mapping[str, float]) -> None:
        self.contest, self.grades = contest, grades
        graded = [review for review in contest.reviews if review.review_id in grades]
        if not graded:
            raise InputError("No review_id in the grades is the id of one of these reviews.")
        measured = {review.venue_id for review in graded if grades[review.review_id] > 0}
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
        return self.contest.trial(self.contest.reviews, self.grades, self._MEASURES, on_progress)

    def report(self, trials: Sequence[Trial]) -> Report:
        return build_report(
            trials,
            self._MEASURES,
            headline=NDCG5,
            unit="venue",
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

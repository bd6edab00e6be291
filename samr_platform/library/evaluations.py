"""`evaluate`."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from modeling.common.phrasing import NO_FIGURE, decimal, p_value
from modeling.common.settings import MixSettings
from modeling.evaluation.experiments import Contest, Experiment, experiment_of
from modeling.evaluation.report import Figure, Report
from modeling.evaluation.trials import Trial
from modeling.files.numbers import read_grades
from samr_platform.library.calls import Call, listed
from samr_platform.library.display import Block, Figures, Grid
from samr_platform.library.schemes import (
    RankOptions,
    Schemes,
    by_review,
    rank_settings,
    review_schemes,
)
from samr_platform.library.sources import Source


class EvaluationOptions(RankOptions, total=False):
    datasets: int
    pseudo_venues: int
    planted_reviews: int
    own_reviews: int
    large_categories: Iterable[str]
    small_categories: Iterable[str]


@dataclass(frozen=True, repr=False)
class Evaluation(Figures, Report):
    """`schemes["chi2"]["map"].mean` is one figure, and `verdict` says who wins."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _blocks(self) -> Iterator[Block]:
        rows = [["Scheme", *self.metrics.values(), "95% interval", "p vs chance", "p vs best"]]
        for scheme, figures in self.schemes.items():
            main = figures[self.headline]
            rows.append(
                [
                    scheme,
                    *map(_mean_and_deviation, figures.values()),
                    " to ".join(map(decimal, main.interval)) if main.interval else NO_FIGURE,
                    *map(p_value, (main.p_against_chance, main.p_against_best)),
                ]
            )
        yield Grid(rows)
        yield [self.verdict]
        yield [
            *(f"{self.metrics[name]}: {text}" for name, text in self.meanings.items()),
            f"Brackets hold standard deviations over {self.unit}s, which take two or more. The "
            f"interval and the tests are of {self.metrics[self.headline]}.",
            "A p under 0.05 is a clear difference: from shuffled orders, or by Wilcoxon's test"
            + (f" from {self.best}." if self.best else "."),
            *self.all_notes,
            *(f"Left out: {reason}" for reason in self.unavailable.values()),
        ]


def _mean_and_deviation(figure: Figure) -> str:
    deviation = "" if figure.deviation is None else f" ({decimal(figure.deviation)})"
    return decimal(figure.mean) + deviation


def evaluate(
    reviews: Source,
    scheme: Schemes | None = None,
    *,
    grades: Source | None = None,
    **options: Unpack[EvaluationOptions],
) -> Evaluation:
    """Measure schemes on pseudo-venues, as in the first paper, or against `grades`.

    `scheme` is as for `rank`, and defaults to all. A function is called afresh on each mixed
    dataset. `grades` has review_id and grade. The options are those of `samr evaluate`.
    """
    with Call(options, EvaluationOptions) as call:
        mix = call.settings(
            MixSettings,
            large_categories=tuple(listed(options.get("large_categories"))),
            small_categories=tuple(listed(options.get("small_categories"))),
        )
        schemes, settings = review_schemes(call, scheme, None), rank_settings(call)
        graded = None
        if grades is not None:
            graded = call.read(read_grades, by_review(grades, "grade"), "grades")
        experiment = experiment_of(Contest(call.reviews(reviews), schemes, settings), mix, graded)
        trials = [_trial(call, experiment, number) for number in range(experiment.trial_count)]
        return Evaluation(**vars(experiment.report(trials)))


def _trial(call: Call, experiment: Experiment, number: int) -> Trial:
    count = experiment.trial_count
    if count > 1:
        call.announce(f"Dataset {number + 1} of {count}")
    return experiment.trial(number, lambda step, done: call.progress(step, (number + done) / count))

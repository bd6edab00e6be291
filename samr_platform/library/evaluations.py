"""`evaluate` and `mixed_datasets`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Unpack

from modeling.common.phrasing import p_value
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation.experiments import (
    Contest,
    PseudoVenueExperiment,
    experiment_of,
    run_experiment,
)
from modeling.evaluation.pseudo_venues import MIXED_COLUMNS
from modeling.evaluation.report import Report
from modeling.evaluation.report_tables import interval_text, mean_and_deviation
from modeling.evaluation.results import Results
from modeling.evaluation.tables import ResultTable
from modeling.files.numbers import read_grades
from modeling.files.writing import Row
from samr_platform.library.calls import Call, ReviewOptions, listed
from samr_platform.library.display import Block, Grid
from samr_platform.library.saving import write_file
from samr_platform.library.schemes import (
    RankOptions,
    Schemes,
    by_review,
    named_scores,
    rank_settings,
    review_schemes,
)
from samr_platform.library.sources import FilePath, Source
from samr_platform.library.tables import Figures, PaperTable, Table


class MixOptions(ReviewOptions, total=False):
    datasets: int
    pseudo_venues: int
    planted_reviews: int
    own_reviews: int
    large_categories: Iterable[str]
    small_categories: Iterable[str]


class EvaluationOptions(RankOptions, MixOptions, total=False):
    mixed_scores: Mapping[str, Source]  # a new scheme's name → its scores for `mixed_datasets`


class Chart(str):
    """SVG, which a notebook draws."""

    def _repr_svg_(self) -> str:
        return str(self)

    def save(self, path: FilePath) -> None:
        write_file(path, [self])


@dataclass(frozen=True, repr=False, kw_only=True)
class Evaluation(Figures, Report):
    """`schemes["chi2"]["map"].mean` is one figure, and `verdict` says who wins."""

    input_notes: Sequence[str] = field(compare=False)
    _results: Results = field(compare=False)

    @classmethod
    def of(cls, results: Results, input_notes: Sequence[str] = ()) -> "Evaluation":
        return cls(**vars(results.report), input_notes=input_notes, _results=results)

    def table(self, name: str) -> PaperTable:
        """One of `tables`, or a pseudo-venue as "pseudo-venue-DATASET-NUMBER"."""
        return PaperTable(self._results.table(name))

    def pseudo_venue(self, dataset: int = 1, number: int = 1) -> PaperTable:
        """One pseudo-venue's reviews, with each scheme's ranks. Both numbers count from 1."""
        return PaperTable(self._results.pseudo_venue(dataset, number))

    def chart(self, measure: str | None = None) -> Chart:
        return Chart(self._results.chart(measure))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self._results.report)

    def _tables(self) -> Iterator[ResultTable]:
        return map(self._results.table, self._results.table_names)

    def _files(self) -> Iterator[tuple[str, str]]:
        return self._results.files()

    def _blocks(self) -> Iterator[Block]:
        rows = [["Scheme", *self.metrics.values(), "95% interval", "p vs chance", "p vs best"]]
        for scheme, figures in self.schemes.items():
            main = figures[self.headline]
            rows.append(
                [
                    scheme,
                    *map(mean_and_deviation, figures.values()),
                    interval_text(main.interval),
                    *map(p_value, (main.p_against_chance, main.p_against_best)),
                ]
            )
        yield ["These reviews are invented."] if self._results.invented else []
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


def evaluate(
    reviews: Source,
    scheme: Schemes | None = None,
    *,
    grades: Source | None = None,
    invented: bool = False,
    **options: Unpack[EvaluationOptions],
) -> Evaluation:
    """Measure schemes on pseudo-venues, as in the first paper, or against `grades`.

    `scheme` is as for `rank`, and defaults to all. A function is called afresh on each mixed
    dataset. `grades` has review_id and grade. `invented` marks every table and chart as made from
    made-up reviews. The other options are those of `samr evaluate`.
    """
    with Call(options, EvaluationOptions) as call:
        mix, settings = _mix_settings(call), rank_settings(call)
        schemes, outside = review_schemes(call, scheme, None), named_scores(call, "mixed_scores")
        graded = None
        if grades is not None:
            graded = call.read(read_grades, by_review(grades, "grade"), "grades")
        experiment = experiment_of(Contest(call.reviews(reviews), schemes, settings), mix, graded)
        results = run_experiment(experiment, call.progress, outside)
    return Evaluation.of(Results(results.report, results.trials, invented), call.notes)


def mixed_datasets(reviews: Source, *, seed: int = 0, **options: Unpack[MixOptions]) -> Table[Any]:
    """The datasets that `evaluate` mixes with these options, for a ranker that runs elsewhere.

    Fit it on each `dataset` in turn, and give all its scores to `evaluate` as `mixed_scores`.
    """
    with Call({**options, "seed": seed}, EvaluationOptions) as call:
        mix, settings = _mix_settings(call), call.settings(RankSettings)
        read = call.reviews(reviews)
        experiment = PseudoVenueExperiment(Contest(read, [], settings), mix)
        call.note(*experiment.plan.notes)
    return Table(MIXED_COLUMNS, _MixedRows(experiment), call.notes)


def _mix_settings(call: Call) -> MixSettings:
    sizes = "large_categories", "small_categories"
    categories = {size: tuple(map(str, listed(call.options.get(size)))) for size in sizes}
    return call.settings(MixSettings, **categories)


@dataclass(frozen=True)
class _MixedRows:
    """Each dataset is nearly the whole corpus, so they are made one at a time."""

    experiment: PseudoVenueExperiment

    @cached_property
    def _count(self) -> int:
        return sum(1 for _ in iter(self))

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Row]:
        for number in range(self.experiment.trial_count):
            yield from self.experiment.mixed_rows(number)

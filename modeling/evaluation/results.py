"""A finished evaluation, as the named tables and charts that every interface gives."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from modeling.common.arrays import Floats
from modeling.common.errors import InputError
from modeling.evaluation import report_tables
from modeling.evaluation.chart import chart_svg
from modeling.evaluation.pseudo_venues import PseudoVenue, blind_ids
from modeling.evaluation.report import DATASET, Report, build_report
from modeling.evaluation.tables import ResultTable
from modeling.evaluation.trials import MAP, PLANTED_MEASURES, Trial, ranks_of, values_of
from modeling.schemes.outside import check_scheme_name

NOTHING_MIXED = "Only an evaluation on pseudo-venues has mixed datasets."
_ONE_PSEUDO_VENUE = re.compile("pseudo-venue-([0-9]{1,9})-([0-9]{1,9})")


@dataclass(frozen=True)
class Results:
    """`trials` are needed only for pseudo-venues. `invented` marks made-up reviews as such."""

    report: Report
    trials: Sequence[Trial] = ()
    invented: bool = False

    @property
    def table_names(self) -> list[str]:
        return list(self._makers())

    def table(self, name: str) -> ResultTable:
        if numbers := _ONE_PSEUDO_VENUE.fullmatch(name):
            return self.pseudo_venue(*map(int, numbers.groups()))
        if name not in (makers := self._makers()):
            raise InputError(f"There is no table '{name}'. Choose from {', '.join(makers)}.")
        return makers[name]().marked(invented=self.invented)

    def _makers(self) -> Mapping[str, Callable[[], ResultTable]]:
        report = self.report
        makers = {"summary": partial(report_tables.summary_table, report)}
        if report.comparisons:
            makers["comparisons"] = partial(report_tables.comparisons_table, report)
        if report.units:
            makers[f"{report.unit}s"] = partial(report_tables.units_table, report)
        if self.is_mixed:
            makers["pseudo-venues"] = partial(
                report_tables.pseudo_venues_table, report, self.trials
            )
        if report.statistics:
            makers["statistics"] = partial(report_tables.statistics_table, report.statistics)
        return makers

    def chart(self, measure: str | None = None) -> str:
        """As SVG. By default, of the headline measure."""
        if measure and measure not in self.report.metrics:
            known = ", ".join(self.report.metrics)
            raise InputError(f"There is no measure '{measure}'. Choose from {known}.")
        return chart_svg(self.report, measure or self.report.headline, invented=self.invented)

    def files(self) -> Iterator[tuple[str, str]]:
        """The name and text of everything that a paper could use."""
        yield "report.json", json.dumps(asdict(self.report), indent=2) + "\n"
        tables = list(map(self.table, self.table_names))
        for table in tables + ([self.pseudo_venue()] if self.is_mixed else []):
            yield from ((f"{table.name}.csv", table.csv()), (f"{table.name}.tex", table.latex()))
        yield from ((f"{measure}.svg", self.chart(measure)) for measure in self.report.metrics)

    @property
    def is_mixed(self) -> bool:
        return bool(self.trials and self.trials[0].pseudo_venues)

    def trial(self, dataset: int) -> Trial:
        """A mixed dataset, counting from 1."""
        self._require_mixed()
        if not 1 <= dataset <= len(self.trials):
            raise InputError(f"The dataset must be from 1 to {len(self.trials)}, not {dataset}.")
        return self.trials[dataset - 1]

    def pseudo_venue(self, dataset: int = 1, number: int = 1) -> ResultTable:
        """The paper's Table 9, with each scheme's ranks in the rows. Both count from 1."""
        table = report_tables.pseudo_venue_table(self.report, self.trial(dataset), dataset, number)
        return table.marked(invented=self.invented)

    def with_scores(self, name: str, scores: Mapping[str, float]) -> "Results":
        """With one more scheme: an outside ranker's scores for the exported datasets."""
        self._require_mixed()
        check_outside_name(name, [*self.report.schemes, *self.report.unavailable])
        given = scores_by_dataset(scores, [trial.pseudo_venues for trial in self.trials])
        trials = [_scored(trial, name, own) for trial, own in zip(self.trials, given, strict=True)]
        unscored = sum(int(np.isnan(venue).sum()) for own in given for venue in own)
        return self._rebuilt(trials, self.report.outside | {name: unscored})

    def without_scores(self, name: str) -> "Results":
        if name not in self.report.outside:
            raise InputError(f"No scores named '{name}' were added to this evaluation.")

        def rest(found: Mapping[str, Any]) -> dict[str, Any]:
            return {scheme: value for scheme, value in found.items() if scheme != name}

        trials = [replace(t, values=rest(t.values), ranks=rest(t.ranks)) for t in self.trials]
        return self._rebuilt(trials, rest(self.report.outside))

    def _rebuilt(self, trials: list[Trial], outside: dict[str, int]) -> "Results":
        notes, labels = self.report.notes, self.report.labels
        report = build_report(trials, PLANTED_MEASURES, headline=MAP, notes=notes, labels=labels)
        return replace(self, report=replace(report, outside=outside), trials=trials)

    def _require_mixed(self) -> None:
        if not self.is_mixed:
            old = "This evaluation is from a release that kept no pseudo-venues. Run it again."
            raise InputError(old if self.report.unit == DATASET else NOTHING_MIXED)


def check_outside_name(name: str, taken: Collection[str]) -> None:
    check_scheme_name(name)
    if name in taken:
        raise InputError(f"The name '{name}' is taken. Choose another.")


def scores_by_dataset(
    scores: Mapping[str, float], datasets: Sequence[Sequence[PseudoVenue]]
) -> list[list[Floats]]:
    """For each pseudo-venue of each dataset, its reviews' scores, with NaN where there is none."""
    found = []
    for number, venues in enumerate(datasets):
        blind = blind_ids(venues, number)
        ids = [[blind(review.review_id) for review in venue.reviews] for venue in venues]
        found.append([np.array([scores.get(one, np.nan) for one in venue]) for venue in ids])
        given = np.concatenate(found[-1])
        if np.isnan(given).all():
            raise InputError(
                f"The scores have no review of the pseudo-venues of dataset {number + 1}, whose "
                f"ids look like {min(ids[0])}. Score all of this evaluation's exported datasets. "
                "Other reviews, mixing settings or seeds give other ids."
            )
        if np.nanmin(given) == np.nanmax(given):
            raise InputError(f"The scores for dataset {number + 1} are all alike.")
    return found


def _scored(trial: Trial, name: str, scores: list[Floats]) -> Trial:
    # As for every scheme, ties keep the corpus's order, and reviews with no score go last.
    orders = [np.argsort(-venue, kind="stable") for venue in scores]
    grades = [
        np.array([review.planted for review in venue.reviews], float)[order]
        for venue, order in zip(trial.pseudo_venues, orders, strict=True)
    ]
    return replace(
        trial,
        values=trial.values | {name: values_of(grades, PLANTED_MEASURES)},
        ranks=trial.ranks | {name: list(map(ranks_of, orders))},
    )

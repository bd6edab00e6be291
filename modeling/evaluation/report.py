"""From trials to the figures that compare schemes, and the sentence that says who wins."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import ceil, log2
from statistics import fmean, stdev
from typing import Any

import numpy as np

from modeling.common.arrays import Floats
from modeling.common.phrasing import counted, decimal
from modeling.common.settings import ALPHA
from modeling.evaluation.metrics import mean_interval
from modeling.evaluation.significance import holm, luck_p, permutation_p, student_p, wilcoxon_p
from modeling.evaluation.trials import CHANCE, MEASURE_ORDER, Metric, Trial

BASELINES = CHANCE, "random"
DATASET = "dataset"  # the unit of an evaluation on pseudo-venues
_UNTESTED = "mean", "deviation", "interval", "values"

Statistics = dict[str, float | None]


@dataclass(frozen=True)
class Figure:
    """None stands for undefined, as a deviation is with one value."""

    mean: float
    deviation: float | None
    interval: tuple[float, float] | None  # 95%, for the mean
    p_against_chance: float | None = None  # by permutation
    p_against_best: float | None = None  # Wilcoxon's, allowing for the choice of the best
    values: list[float] = field(default_factory=list)  # one for each of the report's units


@dataclass(frozen=True)
class Comparison:
    """Two schemes on one measure. `first` is the higher in the report's order."""

    measure: str
    first: str
    second: str
    difference: float
    interval: tuple[float, float] | None  # 95%, paired over the report's units
    p_wilcoxon: float | None  # the paper's test, over those units
    p: float | None  # the same over venues, but Student's over datasets
    p_holm: float | None  # `p`, corrected for all the pairs of schemes


@dataclass(frozen=True)
class Report:
    """Stored reports may lack the fields that have defaults."""

    unit: str  # what deviations, intervals and tests are taken over
    unit_count: int
    metrics: dict[str, str]  # name → label
    headline: str  # the metric that orders the schemes
    schemes: dict[str, dict[str, Figure]]  # chance among them
    order: list[str]  # highest first
    unavailable: dict[str, str]
    notes: list[str]
    verdict: str = ""
    winner: str | None = None
    best: str | None = None  # the highest that is no baseline, and was not fitted on these grades
    fitted: list[str] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)  # metric → what it measures
    units: list[tuple[str, str]] = field(default_factory=list)  # the id and name of each
    comparisons: list[Comparison] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # by scheme
    # The rankers that scored the exported datasets, with how many measured reviews each left out.
    outside: dict[str, int] = field(default_factory=dict)
    statistics: Statistics = field(default_factory=dict)  # of a corpus of items

    @classmethod
    def stored(cls, fields: Mapping[str, Any], labels: Mapping[str, str]) -> "Report":
        """From what `asdict` gave. `labels` stand in where it has none."""
        names = sorted(fields["metrics"], key=MEASURE_ORDER.index)
        # Without a verdict it is from 0.1.0, whose p values were unreliable.
        wanted = Figure.__annotations__ if "verdict" in fields else _UNTESTED

        def figure(found: Mapping[str, Any]) -> Figure:
            return Figure(**{key: found[key] for key in wanted if key in found})

        rebuilt: dict[str, Any] = {
            "metrics": {name: fields["metrics"][name] for name in names},
            "schemes": {
                scheme: {name: figure(fields["schemes"][scheme][name]) for name in names}
                for scheme in fields["order"]
            },
            "comparisons": [Comparison(**one) for one in fields.get("comparisons", ())],
            "labels": fields.get("labels") or dict(labels),
        }
        return cls(**{**fields, **rebuilt})

    def label(self, scheme: str) -> str:
        return "Chance" if scheme == CHANCE else self.labels.get(scheme, scheme)

    @property
    def all_notes(self) -> list[str]:
        return self.notes + [
            f"{name} scored the exported datasets."
            + (f" Ranked last, for want of a score: {counted(left, 'review')}." if left else "")
            for name, left in self.outside.items()
        ]


def build_report(
    trials: Sequence[Trial],
    measures: Sequence[Metric],
    *,
    headline: Metric,
    notes: list[str],
    venues: Sequence[tuple[str, str]] | None = None,
    labels: Mapping[str, str] | None = None,
    fitted: Collection[str] = (),
) -> Report:
    """`venues` has the id and name of each of a single trial's. Without it, trials are the units.

    Schemes that were `fitted` on the grades are listed, but cannot win.
    """
    # A scheme that missed one trial is left out, so that every row rests on the same trials.
    unavailable = {name: why for trial in trials for name, why in trial.unavailable.items()}
    evidence = _Evidence(trials, by_dataset=venues is None)
    order = sorted(
        trials[0].values.keys() - unavailable,
        key=lambda scheme: (-fmean(evidence.values(scheme, headline.name)), scheme),
    )
    judged = [scheme for scheme in order if scheme not in (*BASELINES, *fitted)]
    schemes = {
        scheme: {m.name: evidence.figure(scheme, m.name, judged) for m in measures}
        for scheme in order
    }
    standings = _Standings(
        {scheme: figures[headline.name] for scheme, figures in schemes.items()},
        judged,
        [scheme for scheme in order if scheme in fitted],
        labels or {},
    )
    numbered = [(str(number + 1), f"Dataset {number + 1}") for number in range(len(trials))]
    unit, units = (DATASET, numbered) if venues is None else ("venue", list(venues))
    pairs = list(combinations([scheme for scheme in order if scheme != CHANCE], 2))
    return Report(
        unit=unit,
        unit_count=len(units),
        metrics={m.name: m.label for m in measures},
        headline=headline.name,
        schemes=schemes,
        order=order,
        unavailable=unavailable,
        notes=notes,
        verdict=standings.verdict(headline.label, len(units), unit),
        winner=standings.winner,
        best=next(iter(judged), None),
        fitted=standings.fitted,
        meanings={m.name: m.meaning for m in measures},
        units=units,
        comparisons=[one for m in measures for one in evidence.comparisons(pairs, m.name)],
        labels={scheme: label for scheme, label in (labels or {}).items() if scheme in order},
    )


@dataclass(frozen=True)
class _Evidence:
    trials: Sequence[Trial]
    by_dataset: bool

    def values(self, scheme: str, metric: str) -> list[float]:
        found = [trial.values[scheme][metric] for trial in self.trials]
        return list(map(fmean, found)) if self.by_dataset else found[0]

    def lead(self, scheme: str, other: str, metric: str) -> float:
        return fmean(self.values(scheme, metric)) - fmean(self.values(other, metric))

    def shuffled(self, metric: str) -> Floats | None:
        if not all(trial.shuffled for trial in self.trials):
            return None
        return np.mean([trial.shuffled[metric] for trial in self.trials], axis=0)

    def figure(self, scheme: str, metric: str, judged: list[str]) -> Figure:
        own = self.values(scheme, metric)
        interval = mean_interval(own)
        return Figure(
            fmean(own),
            stdev(own) if len(own) > 1 else None,
            interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
            self._against_chance(scheme, metric),
            self._against_best(scheme, metric, judged),
            own,
        )

    def _against_chance(self, scheme: str, metric: str) -> float | None:
        if scheme == CHANCE or (shuffled := self.shuffled(metric)) is None:
            return None
        by_luck = shuffled - fmean(self.values(CHANCE, metric))
        return permutation_p(self.lead(scheme, CHANCE, metric), by_luck)

    def _against_best(self, scheme: str, metric: str, judged: list[str]) -> float | None:
        if scheme == CHANCE or not judged:
            return None
        p = wilcoxon_p(self.values(scheme, metric), self.values(judged[0], metric))
        p = self._allowing_for_luck(p, scheme, judged[0], metric)
        # Any of the others could have come out best.
        return p and min(p * len({*judged} - {scheme}), 1)

    def _allowing_for_luck(
        self, p: float | None, scheme: str, other: str, metric: str
    ) -> float | None:
        """Trials share reviews, so a ranker's luck with some of them repeats in every trial."""
        if p is None or len(self.trials) == 1 or (shuffled := self.shuffled(metric)) is None:
            return p
        return max(p, luck_p(self.lead(scheme, other, metric), shuffled))

    def comparisons(self, pairs: list[tuple[str, str]], metric: str) -> list[Comparison]:
        found = []
        for pair in pairs:
            first, second = (self.values(scheme, metric) for scheme in pair)
            p = plain = wilcoxon_p(first, second)
            if self.by_dataset:
                # Wilcoxon's p over ten datasets is never under 0.002, which 26 pairs would correct
                # away. Pseudo-venues are no way out, as those of a dataset share one fit.
                p = self._allowing_for_luck(student_p(first, second), *pair, metric)
            interval = mean_interval(np.subtract(first, second))
            found.append(Comparison(metric, *pair, self.lead(*pair, metric), interval, plain, p, p))
        corrected = holm([one.p for one in found])
        return [replace(one, p_holm=p) for one, p in zip(found, corrected, strict=True)]


@dataclass(frozen=True)
class _Standings:
    figures: dict[str, Figure]  # on the headline metric
    judged: list[str]  # highest first, like `fitted`
    fitted: list[str]
    labels: Mapping[str, str]

    @property
    def beats_chance(self) -> bool:
        """Whether the best does. Every judged scheme had a try, so they share the risk."""
        best = self.figures[self.judged[0]]
        p = (best.p_against_chance or 1) * len(self.judged)
        return best.mean > self.figures[CHANCE].mean and p <= ALPHA

    @property
    def close(self) -> list[str]:
        return [s for s in self.judged[1:] if (self.figures[s].p_against_best or 1) > ALPHA]

    @property
    def winner(self) -> str | None:
        if not self.judged or not self.beats_chance or self.close:
            return None
        # A fitted scheme that is ahead may well be ahead on other grades too.
        highest = max([self.judged[0], *self.fitted], key=lambda one: self.figures[one].mean)
        return None if highest in self.fitted else highest

    def verdict(self, metric: str, unit_count: int, unit: str) -> str:
        unjudged = ""
        if self.fitted:
            was, it = ("were", "them") if len(self.fitted) > 1 else ("was", "it")
            unjudged = (
                f"{self._named(self.fitted)} {was} fitted on these very reviews, so these grades "
                f"flatter {it} and cannot judge {it}. "
            )
        if not self.judged:
            return f"{unjudged}Nobody wins, as there is no scheme to judge but the baselines."
        best, other = self._named(self.judged[:1]), "other " * bool(self.fitted)
        mean, chance = (decimal(self.figures[one].mean) for one in (self.judged[0], CHANCE))
        figures = f"{metric} is {mean}, against {chance} by chance"
        if not self.beats_chance:
            return (
                f"{unjudged}Nobody wins: no {other}scheme clearly beats chance. The highest "
                f"{figures}."
            )
        if self.close:
            # Over n units, the least p of a signed-rank test is 2 / 2ⁿ.
            fewest = ceil(log2(2 * (len(self.judged) - 1) / ALPHA))
            few = f" Telling these schemes apart takes {counted(fewest, unit)} or more."
            return (
                f"{unjudged}Nobody wins outright: {best} beats chance, but is not clearly ahead of "
                f"{self._named(self.close)}. Its {figures}.{few * (unit_count < fewest)}"
            )
        wins = "wins" if self.winner else "is the best of the rest"
        rivals = f" and every other {'judged ' * bool(other)}scheme" * (len(self.judged) > 1)
        return f"{unjudged}{best} {wins}: it clearly beats chance{rivals}. Its {figures}."

    def _named(self, schemes: list[str]) -> str:
        *others, last = (self.labels.get(scheme, scheme) for scheme in schemes)
        return f"{', '.join(others)} and {last}" if others else last

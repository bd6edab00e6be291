"""From trials to the table that compares schemes, and the sentence that says who wins."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log2
from statistics import fmean, stdev

import numpy as np

from modeling.common.phrasing import counted, decimal
from modeling.evaluation.chance import permutation_p
from modeling.evaluation.metrics import mean_interval
from modeling.evaluation.trials import CHANCE, Metric, Trial
from modeling.stats.intervals import ALPHA

BASELINES = CHANCE, "random"


@dataclass(frozen=True)
class Figure:
    """None stands for undefined, as a deviation is with one value."""

    mean: float
    deviation: float | None
    interval: tuple[float, float] | None  # 95%, for the mean
    p_against_chance: float | None  # by permutation
    p_against_best: float | None  # Wilcoxon's, allowing for the choice of the best


@dataclass(frozen=True)
class Report:
    unit: str  # what deviations, intervals and tests are taken over
    unit_count: int
    metrics: dict[str, str]  # name → label
    headline: str  # the metric that orders the schemes
    schemes: dict[str, dict[str, Figure]]  # chance among them
    order: list[str]  # highest first
    unavailable: dict[str, str]
    notes: list[str]
    verdict: str
    winner: str | None
    best: str | None  # the highest that is no baseline, and was not fitted on these grades
    fitted: list[str]
    meanings: dict[str, str]  # metric → what it measures


def build_report(
    trials: Sequence[Trial],
    measures: Sequence[Metric],
    *,
    headline: Metric,
    unit: str,
    notes: list[str],
    labels: Mapping[str, str] | None = None,
    fitted: Collection[str] = (),
) -> Report:
    """Schemes that were `fitted` on the grades are listed, but cannot win."""
    # A scheme that missed one trial is left out, so that every row rests on the same trials.
    unavailable = {name: why for trial in trials for name, why in trial.unavailable.items()}
    values = {
        scheme: {
            m.name: [value for trial in trials for value in trial.values[scheme][m.name]]
            for m in measures
        }
        for scheme in trials[0].values
        if scheme not in unavailable
    }
    order = sorted(values, key=lambda scheme: (-fmean(values[scheme][headline.name]), scheme))
    judged = [scheme for scheme in order if scheme not in (*BASELINES, *fitted)]

    sampled = all(trial.shuffled for trial in trials)
    shuffled = {
        m.name: np.mean([trial.shuffled[m.name] for trial in trials], axis=0)
        for m in measures
        if sampled
    }

    def lead(scheme: str, other: str, metric: str) -> float:
        return fmean(values[scheme][metric]) - fmean(values[other][metric])

    def against_chance(scheme: str, metric: str) -> float | None:
        if scheme == CHANCE or not shuffled:
            return None
        by_luck = shuffled[metric] - fmean(values[CHANCE][metric])
        return permutation_p(lead(scheme, CHANCE, metric), by_luck)

    def against_best(scheme: str, metric: str) -> float | None:
        if scheme == CHANCE or not judged:
            return None
        p = _wilcoxon(values[scheme][metric], values[judged[0]][metric])
        if p and shuffled and len(trials) > 1:
            # Trials share reviews, so a ranker's luck with some of them repeats in every trial.
            by_luck = np.diff(shuffled[metric])
            p = max(p, permutation_p(lead(scheme, judged[0], metric), by_luck))
        # Any of the others could have come out best.
        return p and min(p * len({*judged} - {scheme}), 1)

    def figure(scheme: str, metric: str) -> Figure:
        own, interval = values[scheme][metric], mean_interval(values[scheme][metric])
        return Figure(
            fmean(own),
            stdev(own) if len(own) > 1 else None,
            interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
            against_chance(scheme, metric),
            against_best(scheme, metric),
        )

    schemes = {scheme: {m.name: figure(scheme, m.name) for m in measures} for scheme in order}
    standings = _Standings(
        {scheme: figures[headline.name] for scheme, figures in schemes.items()},
        judged,
        [scheme for scheme in order if scheme in fitted],
        labels or {},
    )
    unit_count = len(values[CHANCE][headline.name])
    return Report(
        unit=unit,
        unit_count=unit_count,
        metrics={m.name: m.label for m in measures},
        headline=headline.name,
        schemes=schemes,
        order=order,
        unavailable=unavailable,
        notes=notes,
        verdict=standings.verdict(headline.label, unit_count, unit),
        winner=standings.winner,
        best=next(iter(judged), None),
        fitted=standings.fitted,
        meanings={m.name: m.meaning for m in measures},
    )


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


def _wilcoxon(first: list[float], second: list[float]) -> float | None:
    from scipy.stats import wilcoxon

    differences = np.round(np.subtract(first, second), 12)  # so that equal values tie
    if len(differences) < 2 or not differences.any():
        return None
    with warnings.catch_warnings(action="ignore"):
        return float(wilcoxon(differences).pvalue)

"""From trials to the table that compares schemes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from modeling.evaluation.metrics import mean_interval
from modeling.evaluation.trials import CHANCE, Metric, Trial


@dataclass(frozen=True)
class Figure:
    """None stands for undefined, as a deviation is with one value."""

    mean: float
    deviation: float | None
    interval: tuple[float, float] | None  # 95%, for the mean
    p_against_chance: float | None  # two-sided Wilcoxon signed-rank tests
    p_against_best: float | None


@dataclass(frozen=True)
class Report:
    unit: str  # what deviations, intervals and tests are taken over
    unit_count: int
    metrics: dict[str, str]  # name → label
    headline: str  # the metric that orders the schemes
    schemes: dict[str, dict[str, Figure]]  # chance among them
    order: list[str]  # best first
    unavailable: dict[str, str]
    notes: list[str]


def build_report(
    trials: Sequence[Trial],
    measures: Sequence[Metric],
    *,
    headline: Metric,
    unit: str,
    notes: list[str],
) -> Report:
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

    def figure(scheme: str, metric: str) -> Figure:
        own, interval = values[scheme][metric], mean_interval(values[scheme][metric])
        return Figure(
            fmean(own),
            stdev(own) if len(own) > 1 else None,
            interval and (max(interval[0], 0.0), min(interval[1], 1.0)),
            _wilcoxon(own, values[CHANCE][metric]),
            _wilcoxon(own, values[order[0]][metric]),
        )

    return Report(
        unit=unit,
        unit_count=len(values[CHANCE][headline.name]),
        metrics={m.name: m.label for m in measures},
        headline=headline.name,
        schemes={scheme: {m.name: figure(scheme, m.name) for m in measures} for scheme in order},
        order=order,
        unavailable=unavailable,
        notes=notes,
    )


def _wilcoxon(first: list[float], second: list[float]) -> float | None:
    from scipy.stats import wilcoxon

    differences = np.round(np.subtract(first, second), 12)  # so that equal values tie
    if len(differences) < 2 or not differences.any():
        return None
    with warnings.catch_warnings(action="ignore"):
        return float(wilcoxon(differences).pvalue)

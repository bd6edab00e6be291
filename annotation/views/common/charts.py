"""Geometry for the SVG charts that templates draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

from modeling.common.arrays import Ints
from modeling.stats.bradley_terry import Strength
from modeling.stats.intervals import Interval

_MOST_LINES = 100


@dataclass(frozen=True)
class LineChart:
    """Positions are percentages of the plot, from its top left corner."""

    points: list[tuple[float, float]]
    ticks: list[tuple[float, str]]


def line_chart(values: Sequence[float]) -> LineChart:
    span = max(max(values) - min(values), 4.0)
    unit = 10 ** floor(log10(span / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 4)
    low = floor(min(values) / step)
    high = max(ceil(max(values) / step), low + 1)

    def height(value: float) -> float:
        return round(100 * (high - value / step) / (high - low), 2)

    last = max(len(values) - 1, 1)
    return LineChart(
        [(round(100 * index / last, 2), height(value)) for index, value in enumerate(values)],
        [(height(tick * step), f"{tick * step:,.0f}") for tick in range(low, high + 1)],
    )


def rank_lines(ranks: Ints, pairs: Sequence[tuple[int, int]]) -> list[tuple[float, float, str]]:
    """From each review's first rank to its second, as shares of the height, with its colour.

    A large venue gets an even sample. The pairs come last, so that they are drawn on top.
    """
    size = ranks.shape[1]
    heights = (ranks - 0.5) / size
    sides = {place: side for pair in pairs for place, side in zip(pair, "ab", strict=True)}
    others = [place for place in range(0, size, ceil(size / _MOST_LINES)) if place not in sides]
    return [(heights[0, one], heights[1, one], sides.get(one, "")) for one in [*others, *sides]]


class Box(NamedTuple):
    """In percentages of the plot, from its top left corner."""

    x: float
    y: float
    width: float
    height: float


def agreement_boxes(table: Ints) -> list[tuple[Box, Box]]:
    """Bangdiwala's chart: for each choice, the most agreement possible and the agreement seen.

    The table's columns run along the bottom, and its rows up the side.
    """
    cells = 100 * table / table.sum()
    boxes, x, y = [], 0.0, 100.0
    for choice in range(len(cells)):
        width, height, side = cells[:, choice].sum(), cells[choice].sum(), cells[choice, choice]
        inner_x, inner_y = x + cells[:choice, choice].sum(), y - cells[choice, :choice].sum()
        boxes.append((Box(x, y - height, width, height), Box(inner_x, inner_y - side, side, side)))
        x, y = x + width, y - height
    return boxes


class Whisker(NamedTuple):
    """An estimate and its interval, as shares of the plot's width."""

    low: float
    point: float
    high: float


def whisker(point: float | None, interval: Interval | None) -> Whisker | None:
    return None if point is None or not interval else Whisker(interval[0], point, interval[1])


def strength_whisker(strength: Strength) -> Whisker | None:
    """As the chance of beating a scheme of average strength, which keeps it within the plot."""
    if strength.score is None or not strength.interval:
        return None
    low, high = strength.interval
    return Whisker(*(score / (1 + score) for score in (low, strength.score, high)))

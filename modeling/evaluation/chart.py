"""Figures from 0 to 1 with their intervals, as a bar chart in SVG."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from modeling.common.phrasing import decimal
from modeling.evaluation.report import Report
from modeling.evaluation.trials import CHANCE

_WIDTH, _TOP, _ROW, _BAR, _AXIS = 560, 8, 44, 16, 44  # in pixels
_LEFT, _SPAN = 2, 96  # in percent, so that a page can stretch the bars and not the words
_MOST_DOTS = 30
_WIDEST_NAME = 60  # in narrow letters, so that it ends before its figure
_INK, _MUTED, _GRID, _SCHEME, _BASELINE = "#1c2528", "#59656a", "#e3e7e8", "#6fb5ae", "#aab3b5"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


class Bar(NamedTuple):
    name: str
    value: float
    interval: Sequence[float] | None
    dots: Sequence[float] = ()
    is_baseline: bool = False


def chart_svg(
    report: Report, measure: str, *, invented: bool = False, for_page: bool = False
) -> str:
    """Means, their intervals and chance. A few datasets or venues also get a dot each."""

    def bar(scheme: str) -> Bar:
        figure = report.schemes[scheme][measure]
        name = report.label(scheme) + " (fitted on these)" * (scheme in report.fitted)
        dots = figure.values if scheme != CHANCE and 1 < len(figure.values) <= _MOST_DOTS else ()
        return Bar(name, figure.mean, figure.interval, dots, scheme == CHANCE)

    label = report.metrics[measure] + ", on invented reviews" * invented
    chance = report.schemes[CHANCE][measure].mean
    return bar_chart(list(map(bar, report.order)), label, chance, for_page=for_page)


def _fitted(name: str) -> str:
    """Cut in the middle, as long names of systems tend to differ at their ends."""

    def within(letters: str, room: float) -> int:
        widths = (
            2 if unicodedata.east_asian_width(one) in "WF" else 1.3 if one.isupper() else 1
            for one in letters
        )
        return sum(end <= room for end in accumulate(widths))

    if within(name, _WIDEST_NAME) == len(name):
        return name
    head, tail = (within(letters, _WIDEST_NAME / 2 - 1) for letters in (name, name[::-1]))
    return f"{name[:head]}…{name[-tail:]}"


def bar_chart(bars: Sequence[Bar], label: str, level: float, *, for_page: bool = False) -> str:
    """Highest first, with a dashed line at `level`."""
    bottom = _TOP + _ROW * len(bars)
    height = bottom + _AXIS
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", height=str(height))
    svg.attrib |= {"font-family": "sans-serif", "font-size": "14", "fill": _INK}
    if for_page:
        svg.set("width", "100%")
    else:
        svg.attrib |= {"width": str(_WIDTH), "viewBox": f"0 0 {_WIDTH} {height}"}

    def add(tag: str, text: str = "", /, **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        SubElement(svg, tag, named).text = _NOT_XML.sub(" ", text)

    def x(value: float) -> str:
        return f"{_LEFT + _SPAN * value:.2f}%"

    add("title", label)
    add("rect", width="100%", height="100%", fill="white")
    small = {"text_anchor": "middle", "fill": _MUTED, "font_size": 12}
    for tick in (0, 0.25, 0.5, 0.75, 1):
        add("line", x1=x(tick), x2=x(tick), y1=bottom, y2=bottom + 5, stroke=_MUTED)
        add("text", f"{tick:g}", x=x(tick), y=bottom + 19, **small)
    add("line", x1=x(0), x2=x(1), y1=bottom, y2=bottom, stroke=_MUTED)
    add("text", label, x=x(0.5), y=bottom + 37, **small)

    for place, bar in enumerate(sorted(bars, key=lambda bar: -bar.value)):
        top = _TOP + _ROW * place + 18
        add("text", _fitted(bar.name), x=x(0), y=top - 5)
        add("text", decimal(bar.value), x=x(1), y=top - 5, text_anchor="end")
        fill, middle = _BASELINE if bar.is_baseline else _SCHEME, top + _BAR / 2
        add("rect", x=x(0), y=top, width=f"{_SPAN}%", height=_BAR, fill=_GRID, opacity=0.5)
        add("rect", x=x(0), y=top, width=f"{_SPAN * bar.value:.2f}%", height=_BAR, fill=fill)
        for value in bar.dots:
            add("circle", cx=x(value), cy=middle, r=3.5, fill=_INK, opacity=0.25)
        if bar.interval:
            low, high = map(x, bar.interval)
            add("line", x1=low, x2=high, y1=middle, y2=middle, stroke=_INK, stroke_width=2)
        ends = {"y1": top - 2, "y2": top + _BAR + 2}
        add("line", x1=x(level), x2=x(level), stroke=_MUTED, stroke_dasharray="3 2", **ends)
    return tostring(svg, encoding="unicode")

"""A value for each review to a few bars: the venue's recent past, then the period."""

from calendar import month_abbr

import numpy as np

from modeling.changes.results import Chart, Point, Unit
from modeling.changes.venue import Mask, Period, Venue
from modeling.common.arrays import Floats, Ints

_MONTH, _QUARTER, _YEAR = 1, 3, 12
_EARLIER_BARS, _PERIOD_BARS = 8, 4
_REVIEWS_A_BAR = 5  # on average: a share of fewer is mostly noise


def chart_of(venue: Venue, period: Period, values: Floats | Mask, title: str, unit: Unit) -> Chart:
    """A month with no reviews has no bar."""

    def point(label: str, reviews: Mask, in_period: bool) -> Point:
        value = values[reviews].sum() if unit == "reviews" else values[reviews].mean()
        return Point(label, round(float(value), 3), int(reviews.sum()), in_period)

    days, months = venue.days, venue.days.astype("datetime64[M]").astype(np.int64)
    # A later file may hold older reviews, and then no calendar sets the two sides apart.
    if not days[period.before].max() <= days[period.now].min():
        bars = point("Earlier", period.before, False), point("Latest", period.now, True)
        return Chart(title, unit, bars)

    points = []
    for side, in_period in ((period.before, False), (period.now, True)):
        step = _step(months[side], in_period)
        spans = months // step
        for span in np.unique(spans[side])[0 if in_period else -_EARLIER_BARS :].tolist():
            points.append(point(_name(span * step, step), side & (spans == span), in_period))
    return Chart(title, unit, tuple(points))


def _step(months: Ints, in_period: bool) -> int:
    """The months in a bar."""
    for step in (_MONTH, _QUARTER):
        sizes = np.unique(months // step, return_counts=True)[1]
        few, full = len(sizes) <= _PERIOD_BARS, sizes[-_EARLIER_BARS:].mean() >= _REVIEWS_A_BAR
        if few if in_period else full:
            return step
    return _YEAR


def _name(months: int, step: int) -> str:
    year, month = 1970 + months // 12, months % 12
    part = {_MONTH: f"{month_abbr[month + 1]} ", _QUARTER: f"Q{month // 3 + 1} ", _YEAR: ""}
    return f"{part[step]}{year}"

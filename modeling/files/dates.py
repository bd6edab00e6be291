"""A column of dates, as people write them, to days."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from operator import itemgetter

from dateutil import parser

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})(?!\d)")
_START, _ISO_START = itemgetter(slice(11)), re.compile(r"\d{4}-\d\d-\d\d[T ]?|")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)$")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_EPOCH = re.compile(r"(9\d{8}|[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?")  # seconds to nanoseconds
_SERIAL = re.compile(r"([345]\d{4})(?:[.,]\d+)?")  # a spreadsheet's count of days
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_CLOCK = re.compile(r"(?:,| at)? \d{1,2}:\d\d(?::\d\d)?(?:\s?[AP]M)?", re.IGNORECASE)
_LEAD_IN = re.compile(r"(?:reviewed|written|posted)(?: on)?:? ", re.IGNORECASE)
# A part that the text lacks comes from the default, and so differs between these two.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


def days_of(cells: Sequence[str], order: str = "", usual_order: str = "") -> list[str | None]:
    """Each cell's day as YYYY-MM-DD, where it names one for certain.

    01/02/2024 counts only if `order` or the rest of the column shows which part is the month.
    Failing both, `usual_order` does.
    """
    # Without the time of day, a million dates are a few thousand distinct ones.
    if all(map(_ISO_START.fullmatch, starts := set(map(_START, cells)))):
        days = {start: day.isoformat() for start in starts if (day := _day(start, order))}
        return list(map(days.get, map(_START, cells)))
    dates = [
        cell[:10] if cell[10:11] in "T " and cell[4:5] == "-" else _bare(cell) for cell in cells
    ]
    distinct = set(dates)
    order = order or order_shown(distinct, usual_order)
    days = {cell: day.isoformat() for cell in distinct if (day := _day(cell, order))}
    return list(map(days.get, dates))


def order_shown(cells: Iterable[str], default: str = "") -> str:
    """The order of day and month, or "" where the cells show both."""
    numeric = [found for cell in cells if (found := _YEAR_LAST.match(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric)
    month_first = any(int(found[3]) > 12 for found in numeric)
    if day_first == month_first:
        return "" if day_first else default
    return "dmy" if day_first else "mdy"


def is_ambiguous(cell: str) -> bool:
    return not _day(cell, "") and bool(_day(cell, "dmy"))


def _bare(cell: str) -> str:
    return _CLOCK.sub("", cell) if ":" in cell else cell


def _day(cell: str, order: str) -> date | None:
    try:
        if found := _YEAR_FIRST.match(cell) or _COMPACT.match(cell):
            return date(*map(int, found.groups()))
        if found := _EPOCH.fullmatch(cell):
            return date(1970, 1, 1) + timedelta(int(found[1]) // 86_400)
        if found := _SERIAL.fullmatch(cell):
            return date(1899, 12, 30) + timedelta(int(found[1]))
        if found := _YEAR_LAST.match(cell):
            first, second = int(found[1]), int(found[3])
            if not order and first != second and max(first, second) <= 12:
                return None
            return parser.parse(f"{first}/{second}/{found[4]}", dayfirst=order == "dmy").date()
        if len(cell) < 60 and _MONTH_NAME.search(cell):
            cell = _LEAD_IN.sub("", cell)
            one, other = (parser.parse(cell, default=d, ignoretz=True).date() for d in _DEFAULTS)
            return one if one == other else None
    except (ValueError, OverflowError):
        pass
    return None

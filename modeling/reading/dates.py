"""A column of dates, as people write them, to days."""

import re
from collections.abc import Iterable
from datetime import date, datetime

from dateutil import parser

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# A part that the text lacks comes from the default, and so differs between these two.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


def read_days(cells: Iterable[str]) -> dict[str, date]:
    """The day of each cell that names one for certain.

    01/02/2024 counts only if the rest of the column shows which part is the month.
    """
    distinct = set(cells)
    numeric = [found for cell in distinct if (found := _YEAR_LAST.match(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric)
    month_first = any(int(found[3]) > 12 for found in numeric)
    order = day_first if day_first != month_first else None
    return {cell: day for cell in distinct if (day := _day(cell, day_first=order))}


def _day(cell: str, *, day_first: bool | None) -> date | None:
    try:
        if found := _YEAR_FIRST.match(cell):
            return date(*map(int, found.groups()))
        if found := _YEAR_LAST.match(cell):
            first, second = int(found[1]), int(found[3])
            if day_first is None and first != second and max(first, second) <= 12:
                return None
            return parser.parse(found[0], dayfirst=bool(day_first)).date()
        if _MONTH_NAME.search(cell):
            one, other = (parser.parse(cell, default=d, ignoretz=True).date() for d in _DEFAULTS)
            return one if one == other else None
    except (ValueError, OverflowError):
        pass
    return None

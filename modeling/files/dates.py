"""A column of dates, as people write them, to days."""

import json
import re
import sys
from collections import ChainMap
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from modeling.files.fields import unaccented

_YEAR_FIRST = re.compile(r"(?<![\d/=.-])(\d{4})[-/.年년] ?(\d{1,2})[-/.月월] ?(\d{1,2})(?!\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)$")
_YEAR_LAST = re.compile(r"(?:\D{,40} )?(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_SPACED = re.compile(r"(\d\d?) (\d\d?), (\d{4})$")  # Amazon's, with the month first
_SHORT = re.compile(r"(\d\d)[-/.] ?(\d\d?)[-/.] ?(\d\d?)(?!\d)")
_EPOCH = re.compile(r"(9\d{8}|[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?")  # seconds to nanoseconds
_SERIAL = re.compile(r"([345]\d{4})(?:[.,]\d+)?")  # a spreadsheet's count of days
_CLOCK = re.compile(r"[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[+-]\d\d:?\d\d| [A-Z]{3}\b)?|\u200f")
_NAME = r"(?P<month>(?:thang |thg )\d\d?|[^\s\d.,/-][^\s\d,/-]{1,14}?)\.?"
_DAY, _YEAR = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|o|\.)?", r"(?P<year>\d{4}|\d\d)(?![\d:])"
_NAMED = [
    re.compile(rf"(?<!\d)(?P<year>\d{{4}})(?:\. |-| m\. ){_NAME}[ -]{_DAY}(?!\d)"),
    re.compile(
        rf"{_DAY}[ /-]?(?:of |de |d['’]|ב)?{_NAME}[ ,/-]{{0,2}}(?:del? |[คพ]\.ศ\. )?{_YEAR}"
    ),
    re.compile(rf"(?<!\S){_NAME}[ /-]{_DAY}[ ,/-]{{1,2}}{_YEAR}"),
]
_NO_DAY = re.compile(
    r".*\b(?:ago|lalu|geleden|atras|once|temu|fa|sedan|назад|truoc)|(?:vor|il y a|hace|ha) .*"
    r"|(?:قبل|منذ) .*|.{1,6}[前전]|yesterday|today|(?:19|20)\d\d[-/年] ?\d\d?月?|\d\d?/20\d\d"
)
# Where two languages have one word for different months, the first that fits the column wins.
_MONTH_NAMES = json.loads(Path(__file__).with_name("months.json").read_bytes())  # from CLDR
_LONGEST = 80


def days_of(cells: Iterable[str], order: str = "", usual_order: str = "") -> list[str | None]:
    """Each cell's day as YYYY-MM-DD, where it names one for certain.

    01/02/2024 counts only if `order` or the rest of the column shows which part is the month.
    Failing both, `usual_order` does.
    """
    # Without the time of day, a million dates are a few thousand distinct ones.
    dates = [
        cell and sys.intern(cell[:10] if cell[10:11] in "T " and cell[4:5] == "-" else _bare(cell))
        for cell in cells
    ]
    distinct = set(dates)
    order = order or ("ymd" if _years_lead(distinct) else order_shown(distinct, usual_order))
    months = _months_in(distinct)
    days = {cell: day.isoformat() for cell in distinct if (day := _day(cell, order, months))}
    return list(map(days.get, dates))


def _years_lead(cells: set[str]) -> bool:
    """As in East Asia's 24.03.14, which shows itself by many more days than years."""
    parts = [found.groups() for found in map(_SHORT.match, cells) if found]
    firsts, lasts = ({int(one[place]) for one in parts} for place in (0, 2))
    return len(lasts) > 2 + 2 * len(firsts) and min(firsts) > 12 and max(lasts) <= 31


def order_shown(cells: Iterable[str], default: str = "") -> str:
    """The order of day and month, or "" where the cells show both."""
    numeric = {found.group(1, 2, 3) for found in map(_YEAR_LAST.match, cells) if found}
    day_first = any(int(first) > 12 or mark == "." for first, mark, _ in numeric)
    month_first = any(int(second) > 12 for *_, second in numeric)
    if day_first == month_first:
        return "" if day_first else default
    return "dmy" if day_first else "mdy"


def is_ambiguous(cell: str) -> bool:
    return not _day(cell, "", {}) and bool(_day(cell, "dmy", {}))


def is_vague_date(cell: str) -> bool:
    """Such as "a week ago" or "Stayed in May 2024"."""
    if len(cell) > 40 or _NO_DAY.fullmatch(cell := unaccented(cell)):
        return len(cell) <= 40
    found = re.search(r"(\w+)\.? (?:de )?20\d\d$", cell)
    return bool(found and any(found[1] in _months(one) for one in _MONTH_NAMES))


def _bare(cell: str) -> str:
    if found := _EPOCH.fullmatch(cell):
        return str(int(found[1]) // 86_400 * 86_400)
    return "" if len(cell) > _LONGEST else _CLOCK.sub("", cell)


@cache
def _months(language: str) -> dict[str, int]:
    named = {
        unaccented(name).rstrip(".").removeprefix("de ").removeprefix("d’"): month
        for name, month in _MONTH_NAMES[language].items()
    }
    # Programs also cut names to three or four letters. French "jui" would be two months.
    cut = {(name[:size], month) for name, month in named.items() for size in (3, 4)}
    return {a: month for a, month in cut if sum(a == b for b, _ in cut) == 1} | named


def _months_in(cells: Iterable[str]) -> Mapping[str, int]:
    worded = [unaccented(cell) for cell in cells if cell.strip("0123456789-/. ")]
    words = {found["month"] for cell in worded for form in _NAMED if (found := form.search(cell))}
    known: list[dict[str, int]] = []
    for language in _MONTH_NAMES if words else ():
        if words <= (months := _months(language)).keys():
            return months
        known.append(months)
    return ChainMap(*sorted(known, key=lambda months: -len(words & months.keys())))


def _day(cell: str, order: str, months: Mapping[str, int]) -> date | None:
    try:
        if found := _YEAR_FIRST.search(cell) or _COMPACT.match(cell):
            return _date(*found.groups())
        if order == "ymd" and (found := _SHORT.match(cell)):
            return _date(*found.groups())
        if found := _SPACED.match(cell):
            return _date(found[3], found[1], found[2])
        if found := _EPOCH.fullmatch(cell):
            return date(1970, 1, 1) + timedelta(int(found[1]) // 86_400)
        if found := _SERIAL.fullmatch(cell):
            return date(1899, 12, 30) + timedelta(int(found[1]))
        if found := _YEAR_LAST.match(cell):
            month, day = int(found[1]), int(found[3])
            if month > 12 or (order == "dmy" and day <= 12):
                month, day = day, month
            return _date(found[4], month, day) if order or day == month or day > 12 else None
        for form in _NAMED if months else ():
            if (found := form.search(unaccented(cell))) and found["month"] in months:
                return _date(found["year"], months[found["month"]], found["day"])
    except ValueError:
        pass
    return None


def _date(year: str, month: str | int, day: str | int) -> date:
    """A year may lack its century, or be Thailand's."""
    number = int(year) + (len(year) == 2) * (2000 if int(year) < 70 else 1900)
    return date(number - 543 * (2500 < number < 2650), int(month), int(day))

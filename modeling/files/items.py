"""Menus, an outside ranker's scores of items, and the truth that item rankings are judged by."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.files import Content
from modeling.files.numbers import numbers_in
from modeling.files.options import AUTOMATIC, MAX_LABEL_LENGTH, ReadOptions
from modeling.files.table import Table, read_table
from modeling.files.venues import ids_of_names

MAX_MENU_ITEMS = 5000
_VENUE_FIELDS = "venue_id", "venue_name"  # the name is the id of a venue that has no other

Menus = dict[str, list[str]]  # venue id → its lines


def clean_menu(lines: Iterable[str]) -> list[str]:
    menu = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if len(menu) > MAX_MENU_ITEMS:
        raise InputError(f"A menu has more than the limit of {MAX_MENU_ITEMS:,} items.")
    if len(longest := max(menu, key=len, default="")) > MAX_LABEL_LENGTH:
        raise InputError(
            f"The item '{longest[:40]}…' is longer than the limit of {MAX_LABEL_LENGTH} characters."
        )
    return menu


def _venue_ids(table: Table, venues: Collection[str]) -> list[str]:
    """Where the reviews are of one venue, a file need not name it."""
    if len(venues) == 1:
        return [venue or next(iter(venues)) for venue in table.labels("venue_id")]
    if not table.columns.keys() & _VENUE_FIELDS:
        raise InputError(f"No 'venue_id' column, which {len(venues):,} venues need.")
    labels = table.labels("venue_id" if "venue_id" in table.columns else "venue_name")
    return ids_of_names(labels, venues)


def read_menus(
    content: Content, venues: Collection[str], options: ReadOptions = AUTOMATIC
) -> tuple[Menus, list[str]]:
    """The menus of these venues, and notes on what was left out."""
    table = read_table(content, required=["item"], optional=_VENUE_FIELDS, options=options)
    lines = defaultdict(list)
    for venue, item in zip(_venue_ids(table, venues), table.labels("item"), strict=True):
        if item:
            lines[venue].append(item)
    menus = {venue: clean_menu(items) for venue, items in lines.items() if venue in venues}
    if not menus:
        raise InputError(
            f"The menu has no item of these reviews' venues, whose ids look like {min(venues)}."
        )
    unknown = sum(len(items) for venue, items in lines.items() if venue not in venues)
    return menus, [f"Ignored {counted(unknown, 'menu line')} of other venues."] if unknown else []


def read_truth(
    content: bytes, venues: Collection[str], options: ReadOptions = AUTOMATIC
) -> dict[str, dict[str, float]]:
    return _numbers_by_item(content, "mean_stars", venues, options, "truth file")


def read_item_scores(
    content: bytes, venues: Collection[str], options: ReadOptions = AUTOMATIC
) -> dict[str, dict[str, float]]:
    return _numbers_by_item(content, "score", venues, options, "file of scores")


def _numbers_by_item(
    content: bytes, column: str, venues: Collection[str], options: ReadOptions, kind: str
) -> dict[str, dict[str, float]]:
    table = read_table(content, required=["item", column], optional=_VENUE_FIELDS, options=options)
    cells = numbers_in(table, column, -1e100, 1e100)
    numbers: dict[str, dict[str, float]] = defaultdict(dict)
    rows = zip(table.lines, _venue_ids(table, venues), table.labels("item"), cells, strict=True)
    for line, venue, item, value in rows:
        if value is not None and numbers[venue].setdefault(item, value) != value:
            raise InputError(f"Line {line} gives the item '{item}' a second {column}.")
    if not numbers.keys() & venues:
        raise InputError(f"The {kind} names none of these reviews' venues.")
    return dict(numbers)

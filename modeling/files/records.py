"""Nested records to a sheet: finds the list that holds the rows, and flattens it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any

from modeling.common.errors import InputError
from modeling.files.columns import PAGE_ROWS
from modeling.files.fields import PARENT, ExpectedFields, mentions
from modeling.files.sheets import Sheet, storable

MAX_NESTING = 32
TOO_DEEP = f"Records are nested deeper than the limit of {MAX_NESTING} levels."
_LOOKED_AT = 400  # members of each list, to find the rows

Path = tuple[str, ...]
Record = dict[str, Any]


def add_records(sheet: Sheet, values: Iterable[tuple[int, object]]) -> None:
    expected, numbered = sheet.state.expected, iter(values)
    head = list(islice(numbered, _LOOKED_AT))
    if len(head) == 1:
        head = [(head[0][0], record) for record in _unkeyed(head[0][1], expected)]
    elif head and all(type(value) is list for _, value in head):
        return add_records(sheet, _members(chain(head, numbered)))
    path = _path_to_rows([value for _, value in head], expected)
    counts_records = sheet.origin.unit == "record"
    rows: Iterator[tuple[Any, ...]] = chain(head, numbered)
    if path:
        rows = ((line, *row) for line, value in rows for row in _rows_at(value, path, PARENT, {}))
    while (block := list(islice(rows, PAGE_ROWS))) and not sheet.full:
        lines, records, *arounds = zip(*block, strict=True)
        if set(map(type, records)) != {dict}:
            records = tuple(_as_record(row, expected) for row in records)
        columns = dict(_flattened(sheet, "", records))
        if path:
            columns.update(_flattened(sheet, "", arounds[0]))
        first = len(sheet) + 1
        sheet.add(range(first, first + len(block)) if counts_records else lines, columns)
    return None


def _members(lists: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Record]]:
    """The records of a list of lists, which are pages of records, or else rows under a header."""
    header = None
    for number, value in lists:
        members = _listed(value)
        if all(isinstance(member, dict) for member in members):
            yield from ((number, member) for member in members)
        elif header is None:
            header = list(map(cell_text, members))
        else:
            yield number, dict(zip(header, members, strict=False))


def cell_text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        # From here on a float has lost digits, which the capital E shows as a spreadsheet does.
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else str(value).upper()
    if isinstance(value, list):
        return ", ".join(cell_text(one) for one in value if not isinstance(one, dict | list))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if isinstance(value, dict) else str(value)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _as_record(row: object, expected: ExpectedFields) -> Record:
    return row if type(row) is dict else {expected.required[0]: row}


def _unkeyed(value: Any, expected: ExpectedFields) -> list[Any]:
    """The records of an object that is really a table, as pandas and scripts write them."""
    if not isinstance(value, dict) or not value:
        return _listed(value)
    if names := _listing_names(value):
        return [{"venue_name": names[0]}]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(cell_text, value["columns"]))
        return [dict(zip(names, _listed(row), strict=False)) for row in value["data"]]
    if any(expected.ranks(key).keys() & {*expected.required} for key in value):
        columns = [list(part.values()) if isinstance(part, dict) else part for part in parts]
        if all(
            isinstance(cells, list)
            and len(cells) == len(columns[0])
            and not any(isinstance(cell, dict) for cell in cells)
            for cells in columns
        ):
            return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    elif len(parts) > 1 and _alike(parts):
        if all(isinstance(part, list) for part in parts):
            return [{"key": key, "reviews": part} for key, part in value.items()]
        return [{"key": key} | part for key, part in value.items()]
    return [value]


def _listing_names(value: Record) -> list[Any]:
    """Google Takeout's additionalData.json has a location's name among its attributes."""
    found: list[Any] = [value]
    for key in ("attributes", "values", "datum", "listingName", "text"):
        found = [new for one in found if type(one) is dict for new in _listed(one.get(key, []))]
    return found


def _alike(parts: list[Any]) -> bool:
    """Whether these are all records of one kind, or all lists of one kind."""
    if all(isinstance(part, list) for part in parts):
        parts = [part[0] for part in parts if part]
        if all(isinstance(part, str) for part in parts):
            return True
    if not all(isinstance(part, dict) for part in parts):
        return False
    return 2 * len(set(parts[0]).intersection(*parts)) > min(map(len, parts))


def _path_to_rows(values: list[Any], expected: ExpectedFields) -> Path:
    names: defaultdict[Path, set[str]] = defaultdict(set, {(): set()})

    def look(value: Any, rows: Path, inside: Path) -> None:
        if len(rows) + len(inside) > MAX_NESTING:
            raise InputError(TOO_DEEP)
        if isinstance(value, dict):
            for key, member in islice(value.items(), _LOOKED_AT):
                look(member, rows, (*inside, key))
        elif isinstance(value, list):
            for member in value[:_LOOKED_AT]:
                if isinstance(member, dict):
                    look(member, rows + inside, ())
                elif inside and expected.required[0] in expected.ranks(inside[-1]):
                    names[rows + inside].add(inside[-1])
        else:
            names[rows].add(".".join(inside))

    def fit(path: Path) -> tuple[int, ...]:
        found = [expected.ranks(name) for name in names[path]]
        ranks = [one[field] for one in found for field in expected.required if field in one]
        if path and mentions(path[-1], "reply"):
            ranks = []
        sure = min(ranks, default=9) < 3
        # What is listed inside a record that has a review's text is comments on that review.
        listed = any(mentions(key.replace("comment", ""), "text") for key in path)
        known = len({field for one in found for field in one})
        return bool(ranks) or (listed and known > 1), listed, sure, -len(path) * sure, known

    for value in values:
        look(value, (), ())
    best = max(names, key=fit)
    if fit(best)[0] or len(values) > 1:
        return best if fit(best)[0] else ()
    # No name is known, so the user will be asked about the likeliest list.
    return max(names, key=lambda path: (bool(path), fit(path)[-1], len(names[path])))


def _rows_at(value: Any, path: Path, prefix: str, around: Record) -> Iterator[tuple[Any, Record]]:
    """Each row, with the fields of the records that it is inside."""
    if isinstance(value, list):
        for member in value:
            yield from _rows_at(member, path, prefix, around) if path else [(member, around)]
    elif path and isinstance(value, dict):
        own = {f"{prefix}.{key}": member for key, member in value.items() if key != path[0]}
        yield from _rows_at(value.get(path[0]), path[1:], f"{prefix}.{path[0]}", around | own)
    elif not path and isinstance(value, dict):  # a list of one, written without its brackets
        yield value, around


def _flattened(
    sheet: Sheet, prefix: str, records: Iterable[Record], depth: int = 0
) -> Iterator[tuple[str, list[str]]]:
    """Columns named by their path. Of a list of records, the first stands for all."""
    if depth > MAX_NESTING:
        raise InputError(TOO_DEEP)
    for key in dict.fromkeys(chain.from_iterable(records)):
        name = prefix + key
        cells: list[Any] = list(map(dict.get, records, repeat(key)))
        kinds = set(map(type, cells))
        if list in kinds:
            cells = [
                cell[0] if type(cell) is list and cell and type(cell[0]) is dict else cell
                for cell in cells
            ]
            kinds = set(map(type, cells))
        if dict in kinds:
            # Deep in a record there can be a key for each of a thousand things, and no field.
            if depth < 3 or sheet.state.expected.options.columns:
                inner = [cell if type(cell) is dict else {} for cell in cells]
                yield from _flattened(sheet, f"{name}.", inner, depth + 1)
            if kinds <= {dict, type(None)}:
                continue
        if kinds <= {int, bool}:
            cells = list(map(str, cells))
        elif kinds != {str}:
            cells = [c if type(c) is str else "" if c is None else cell_text(c) for c in cells]
        yield storable(name), cells

"""Rows of cells under a header, as CSV files and workbooks have them."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, islice

from modeling.common.errors import InputError
from modeling.files.columns import PAGE_ROWS
from modeling.files.dates import days_of
from modeling.files.fields import ExpectedFields, rank_as
from modeling.files.json_text import decoded
from modeling.files.records import Record, add_records
from modeling.files.shapes import is_sentence
from modeling.files.sheets import MAX_COLUMNS, Sheet, check_columns
from modeling.files.values import stars_of

_NESTED = re.compile(r"""(?:\[?\{|\[[\[(]?)['"].*[\]}]""", re.DOTALL)
# A column that is plainly called text holds what people wrote, but for the Places API's.
_PLACES_TEXT = re.compile(r"\{'text': .*, 'languageCode': .*\}")
_BLANKS = "", "null", "[]", "[[], []]"
_LONGEST_LITERAL = 2**19  # Python's parser takes some hundred times the room


def holds_records(cells: Sequence[str], column: str) -> bool:
    if (rank := rank_as("text", column)) is None:
        return False
    nested = _NESTED if rank else _PLACES_TEXT
    filled = [cell for cell in cells if cell not in _BLANKS]
    return 2 * sum(bool(nested.fullmatch(cell)) for cell in filled) > len(filled)


def records_in(cell: str, column: str) -> object:
    if cell in _BLANKS:
        return []
    try:
        if (value := decoded(cell)) is None:
            value = decoded(json.dumps(ast.literal_eval(cell[:_LONGEST_LITERAL])))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(
            f"The list in '{column}' is cut short, damaged or too long: {cell[:60]}…"
        ) from None
    if isinstance(value, list) and value and all(map(_is_row, value)):
        return _named(value)
    return value


def _is_row(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(one, str | None) for one in value)


def _named(rows: list[list[str | None]]) -> list[dict[str, str]]:
    """Texts and then their dates, as from TripAdvisor, or a rating with each text, from Zomato."""
    lists = [[cell or "" for cell in row] for row in rows]
    if len(lists) == 2 and len(lists[0]) == len(lists[1]) and all(days_of(lists[1], "mdy")):
        return [{"text": text, "date": date} for text, date in zip(*lists, strict=True)]
    if all(len(row) == 2 and (not row[0] or stars_of(row[0])) for row in lists):
        return [{"stars": one, "text": text.removeprefix("RATED\n").strip()} for one, text in lists]
    return [{"text": text} for row in lists for text in row]


HEAD_ROWS = 60  # in which the header is looked for
_RATING = re.compile(r"[0-5](?:\.0)?")
_NO_NAME = re.compile(r"[.!。！]$|(?: \S+){7}|[^\0-\u0dff]{15}")  # ends or runs on like a sentence
_SIDE_BY_SIDE = re.compile(r"(\w*(?:reviews|tips)\w*)[./](\d+)[./](.+)", re.IGNORECASE)

Row = list[str]


def header_fit(rows: Sequence[Row], expected: ExpectedFields) -> tuple[tuple[int, ...], int]:
    """How well the likeliest header fits, and its index. Title rows may come before it."""
    rows = [row[:MAX_COLUMNS] for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    body = [len(row) for row, count in zip(rows, filled, strict=True) if count]
    body = body[len(body) // 3 :]
    width, agreeing = Counter(body).most_common(1)[0] if body else (1, 0)
    is_table = width > 1 and agreeing >= max(3, 0.9 * len(body)) and max(filled) > 1

    def fit(index: int) -> tuple[int, ...]:
        names = [cell for cell in rows[index] if 0 < len(cell) < 100]
        known = [fields for name in names if (fields := expected.ranks(name).keys() - {"hint"})]
        # A row of data may hold the word "text", but it is no wider than the row above it.
        stands_out = len(known) > 1 or filled[index] > (filled[index - 1] if index else 0)
        is_title = filled[index] == 1 and is_table
        if not known or not stands_out or is_title:
            # Failing known names, the first row that is as wide as the table.
            wide = len(rows[index]) >= width and 2 * filled[index] > max(filled)
            return 0, 0, is_table, wide, -index, filled[index]
        required = len(set().union(*known).intersection(expected.required))
        return required + (len(known) > 1), len(known), is_table, True, -index, filled[index]

    return max(((fit(index), index) for index in range(len(rows))), default=((), 0))


def is_data(row: Row, expected: ExpectedFields) -> bool:
    """Whether what stands in the header's place is already a review."""
    known = {field for cell in row for field in expected.ranks(cell)} - {"hint"}
    cells = [cell[:300] for cell in row[:100] if "?" not in cell]
    dated = any(days_of((cell for cell in cells if not cell.isdecimal()), "dmy"))
    rated = any(map(_RATING.fullmatch, cells))
    worded = any(map(is_sentence, cells if rated else filter(_NO_NAME.search, cells)))
    if known:  # a venue may be called "Le Restaurant"
        return dated and (worded or rated) and known.isdisjoint(expected.required)
    return dated or worded or (rated and len(row) == 2 and "0" not in cells)  # pandas counts from 0


def column_names(header: Row) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(header, start=1):
        name = " ".join(cell.replace("\0", "").strip('\ufeff" ').split()) or f"column {number}"
        # The mark tells a repeated name apart, and is no letter, so it is recognised as before.
        names.append(name + "*" * seen[name])
        seen[name] += 1
    return names


def fill(sheet: Sheet, header: Row, rows: Iterable[tuple[int, Row]]) -> None:
    """Add numbered rows that are as wide as the header."""
    check_columns(len(header))
    names = column_names(header)
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS))
    body = chain(head, rows)
    if nest := _nesting(names, [row for _, row in head]):
        add_records(sheet, ((line, nest(row)) for line, row in body if _has_data(row, header)))
        return
    for name in names:
        sheet.column(name)
    while (block := list(islice(body, PAGE_ROWS))) and not sheet.full:
        lines, cells = zip(*block, strict=True)
        columns = list(zip(*cells, strict=True))
        if header[-1] in columns[-1] or not all(map(str.strip, columns[0])):
            kept = [_has_data(row, header) for row in cells]
            lines, *columns = (tuple(compress(one, kept)) for one in (lines, *columns))
            sheet.state.count(len(kept) - len(lines))  # blank rows take time too
        sheet.add(lines, dict(zip(names, columns, strict=True)))


def _has_data(row: Row, header: Row) -> bool:
    """Files joined end to end repeat their header, perhaps after a byte order mark."""
    repeats = len(row) > 1 and row[1:] == header[1:] and header[0].strip('\ufeff"') in row[0]
    return not repeats and bool("".join(row).strip())


def _nesting(names: list[str], head: list[Row]) -> Callable[[Row], Record] | None:
    """Where a row is a venue with all its reviews, what makes a nested record of it.

    They stand side by side, in columns such as reviews/0/text, or as a list in one cell.
    """
    spread = {name: found for name in names if (found := _SIDE_BY_SIDE.fullmatch(name))}
    listed = {
        name
        for index, name in enumerate(names)
        if holds_records([row[index] for row in head], name)
    }
    if not listed and all(rank_as("text", found[3]) is None for found in spread.values()):
        return None

    def nest(row: Row) -> Record:
        record: Record = {}
        reviews: dict[tuple[str, str], Record] = {}
        for name, cell in zip(names, row, strict=True):
            if name in listed:
                record[name] = records_in(cell, name)
            elif name not in spread:
                record[name] = cell
            elif cell:
                reviews.setdefault((spread[name][1], spread[name][2]), {})[spread[name][3]] = cell
        return record | ({"reviews": list(reviews.values())} if spread else {})

    return nest

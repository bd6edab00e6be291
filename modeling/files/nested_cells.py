"""Cells that hold a list of reviews, as JSON or as pandas prints Python's own lists."""

import ast
import json
import re
from collections.abc import Sequence

from modeling.common.errors import InputError
from modeling.files.dates import days_of
from modeling.files.fields import rank_as
from modeling.files.json_text import decoded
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

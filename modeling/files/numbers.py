"""Files with one number for each review: an outside ranker's scores, or grades."""

import re
from contextlib import suppress

from modeling.common.errors import InputError
from modeling.files.files import Content
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.table import Table, read_table

MAX_GRADE = 20
_BLANKS = ("", "na", "nan", "null")  # as R, NumPy and databases write a missing number
_THOUSANDS = re.compile(r"[+−-]?[1-9]\d{0,2},\d{3}")


def read_scores(content: Content, options: ReadOptions = AUTOMATIC) -> dict[str, float]:
    return _read_numbers(content, options, "score", -1e100, 1e100)


def read_grades(content: bytes, options: ReadOptions = AUTOMATIC) -> dict[str, float]:
    return _read_numbers(content, options, "grade", 0, MAX_GRADE)


def numbers_in(table: Table, column: str, low: float, high: float) -> list[float | None]:
    """A column's numbers, with None for a blank cell."""
    cells = table.labels(column)
    distinct = dict.fromkeys(cells)  # in order, so that an error names the first
    # A comma is a decimal mark only if nothing in the column suggests otherwise.
    decimal_comma = not any("." in cell for cell in distinct) and any(
        "," in cell and not _THOUSANDS.fullmatch(cell) for cell in distinct
    )

    def number(cell: str) -> float | None:
        if cell.lower() in _BLANKS:
            return None
        with suppress(ValueError):
            plain = cell.replace("−", "-")
            if low <= (found := float(plain.replace(",", ".") if decimal_comma else plain)) <= high:
                return found
        wanted = "a plain number such as 1234.5" if low < 0 else f"a number from {low} to {high}"
        line = table.lines[cells.index(cell)]
        raise InputError(f"Line {line}: the {column} '{cell[:40]}' is not {wanted}.")

    return list(map({cell: number(cell) for cell in distinct}.__getitem__, cells))


def _read_numbers(
    content: Content, options: ReadOptions, column: str, low: float, high: float
) -> dict[str, float]:
    table = read_table(content, required=["review_id", column], optional=[], options=options)
    found = numbers_in(table, column, low, high)
    numbers: dict[str, float] = {}
    for line, review_id, number in zip(table.lines, table.labels("review_id"), found, strict=True):
        if number is None:
            continue
        if not review_id:
            raise InputError(f"Line {line} has no review_id.")
        if numbers.setdefault(review_id, number) != number:
            raise InputError(f"Line {line} gives the review '{review_id}' a second {column}.")
    if not numbers:
        raise InputError(f"The file has no {column}s.")
    return numbers

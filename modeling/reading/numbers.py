"""Files with one number for each review: an outside ranker's scores, or grades."""

import math
import re

from modeling.errors import InputError
from modeling.reading.table import read_table

MAX_GRADE = 20
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_scores(content: bytes) -> dict[str, float]:
    return _read_numbers(content, "score", -1e100, 1e100)


def read_grades(content: bytes) -> dict[str, float]:
    return _read_numbers(content, "grade", 0, MAX_GRADE)


def _read_numbers(content: bytes, column: str, low: float, high: float) -> dict[str, float]:
    """By review id. A blank cell means that the review has no number."""
    table = read_table(content, required=["review_id", column], optional=[])
    cells = [cell.replace("−", "-") for cell in table.labels(column)]
    # A comma is a decimal mark only if nothing in the column suggests otherwise.
    decimal_comma = not any("." in cell for cell in cells) and any(
        "," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells
    )
    numbers: dict[str, float] = {}
    for line, review_id, cell in zip(table.lines, table.labels("review_id"), cells, strict=True):
        if not cell:
            continue
        try:
            number = float(cell.replace(",", ".") if decimal_comma else cell)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise InputError(
                f"Line {line}: the {column} '{cell[:40]}' is not a number from {low:g} to "
                f"{high:g}, written without thousands separators."
            )
        if not review_id:
            raise InputError(f"Line {line} has no review_id.")
        if numbers.setdefault(review_id, number) != number:
            raise InputError(f"Line {line} gives the review '{review_id}' a second {column}.")
    if not numbers:
        raise InputError(f"The file has no {column}s.")
    return numbers

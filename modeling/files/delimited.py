"""CSV and TSV text to a sheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO

from modeling.common.errors import InputError
from modeling.files.fields import ExpectedFields
from modeling.files.grids import HEAD_ROWS, Row, fill, header_fit, is_data
from modeling.files.sheets import Sheet

MAX_LINE_LENGTH = 2**23
_HEAD_LENGTH = 2**20
_DELIMITERS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)  # Excel's

csv.field_size_limit(MAX_LINE_LENGTH)


def read_delimited(text: IO[str], sheet: Sheet) -> None:
    lines, head, size = _lines(text), [], 0
    for line in islice(lines, 5 * HEAD_ROWS):
        head.append(line)
        if (size := size + len(line)) > _HEAD_LENGTH:
            break
    if hint := _SEPARATOR_HINT.match(head[0]):
        head[0] = "\n"
    tried = {one: _first_rows(head, one) for one in (hint[1] if hint else _DELIMITERS)}
    delimiter, index = _find_header(tried, sheet.state.expected)
    rows = tried[delimiter]
    if not rows or not "".join(rows[index][1]).strip():
        return
    start, header = rows[index]
    if is_data(header, sheet.state.expected):
        widths = [len(row) for _, row in rows if row]
        is_table = 2 * widths.count(len(header)) > len(widths)  # and not lines with some commas
        start, header = rows[index - 1][0] if index else 0, [""] * (len(header) if is_table else 1)
    if len(header) == 1:
        # Where the usual separator is another, a lone column's commas are not quoted.
        delimiter = "\0"
    sheet.guarded = True
    fill(sheet, header, _rows(chain(head[start:], lines), delimiter, header, start, sheet))


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(MAX_LINE_LENGTH):
        if len(line) == MAX_LINE_LENGTH:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_LENGTH // 2**20} MB.")
        yield line


def _find_header(
    tried: dict[str, list[tuple[int, Row]]], expected: ExpectedFields
) -> tuple[str, int]:
    """The delimiter that fits best, and the index of the header among its rows."""
    for delimiter, rows in tried.items():
        if rows and expected.is_plain_header(rows[0][1]):
            return delimiter, 0
    fits = {one: header_fit([row for _, row in rows], expected) for one, rows in tried.items()}
    best = max(fits, key=lambda one: fits[one][0])
    return best, fits[best][1]


def _first_rows(head: list[str], delimiter: str) -> list[tuple[int, Row]]:
    """Each with the number of its last line."""
    reader, rows = csv.reader(head, delimiter=delimiter), []
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append((reader.line_num, row))
    return rows


def _rows(
    lines: Iterable[str], delimiter: str, header: Row, offset: int, sheet: Sheet
) -> Iterator[tuple[int, Row]]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:  # noqa: UP028
            yield latest

    # Spaces after separators are layout if the header has them, and otherwise part of the text.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    reader = csv.reader(remembered(), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    line, width = offset + 1, len(header)
    while True:
        try:
            for row in reader:
                if len(row) == width:
                    yield line, row
                elif len(row) < width or not "".join(row[width:]).strip():
                    yield line, (row + [""] * width)[:width]
                else:
                    problem = f"has {len(row)} cells, but the header has {width}"
                    advice = f"Put quotes around text that contains {delimiter!r}"
                    sheet.reject(line, f"{problem}. {advice}", delimiter.join(row))
                line = offset + reader.line_num + 1
            return
        except csv.Error as error:
            if offset + reader.line_num > line:
                # An open quote swallows the rows after it, so nobody can say where they start.
                raise InputError(
                    f"Line {line} is not valid CSV ({error}). Look there for an unclosed quote."
                ) from error
            row = latest.rstrip("\r\n").split(delimiter)
            if len(row) == width and all(map(_quotes_are_words, row)):
                yield line, row
            else:
                sheet.reject(line, "has a stray or unclosed quote", delimiter.join(row))
            line += 1


def _quotes_are_words(cell: str) -> bool:
    """As in `"Best" pie`, from a program that does not quote cells."""
    return cell.count('"') % 2 == 0 and not (cell.startswith('"') and cell.endswith('"'))

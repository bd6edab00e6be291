"""CSV or JSON Lines text to named columns of strings."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from modeling.errors import InputError
from modeling.reading.files import text_of
from modeling.spreadsheet import unguard

MAX_ROWS = 2_000_000
_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 20
_SEPARATORS_IN_NAME = re.compile(r"[\s_-]+")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_SURROGATE_OR_NUL = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Table:
    columns: dict[str, list[str]]
    lines: list[int]  # where each row starts in the file, for messages

    def labels(self, name: str) -> list[str]:
        """An optional column of ids or names, trimmed; blank where the file lacks it."""
        if name not in self.columns:
            return [""] * len(self.lines)
        return [cell.strip() for cell in self.columns[name]]


def read_table(content: bytes, *, required: Sequence[str], optional: Sequence[str]) -> Table:
    text = text_of(content)
    wanted = [*required, *optional]
    if _JSON_OBJECT.match(text):
        return _read_json_lines(text, required, wanted)
    return _read_csv(text, required, wanted)


def _column_name(cell: str) -> str:
    return _SEPARATORS_IN_NAME.sub("_", cell.strip(' \t\xa0"').lower())


def _missing_columns(required: Sequence[str], found: Sequence[str]) -> InputError:
    names = {_column_name(cell) for cell in found}
    missing = " or ".join(f"'{name}'" for name in required if name not in names)
    listed = ", ".join(cell.strip()[:40] for cell in found[:30] if cell.strip()) or "none"
    return InputError(f"No {missing} column. Columns found: {listed}.")


def _check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows.")


def _find_header(
    lines: Sequence[str], required: Sequence[str], wanted: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The line and delimiter that name the most known columns; title rows may come before."""
    cells_of = {
        (number, delimiter): next(csv.reader([line[:10_000]], delimiter=delimiter), [])
        for number, line in enumerate(lines)
        for delimiter in _DELIMITERS
    }
    names_of = {place: set(map(_column_name, cells)) - {""} for place, cells in cells_of.items()}

    def fit(place: tuple[int, str]) -> tuple[int, int, int]:
        return len(names_of[place].intersection(wanted)), -place[0], len(cells_of[place])

    def may_be_header(number: int, delimiter: str) -> bool:
        names, above = names_of[number, delimiter], names_of.get((number - 1, delimiter), ())
        # A row of data may hold the word "text", but it is no wider than the row above it.
        stands_out = len(names.intersection(wanted)) > 1 or len(names) > len(above)
        return names.issuperset(required) and stands_out

    if headers := [place for place in cells_of if may_be_header(*place)]:
        best = max(headers, key=fit)
        return *best, cells_of[best]
    widest = max(cells_of, key=lambda place: len(names_of[place]))
    raise _missing_columns(required, cells_of[widest])


def _read_csv(text: str, required: Sequence[str], wanted: Sequence[str]) -> Table:
    stream = io.StringIO(text, newline="")
    top = list(islice(stream, _LINES_BEFORE_HEADER + 1)) or [""]
    header_index, delimiter, header = _find_header(top, required, wanted)
    names = [_column_name(cell) for cell in header]
    for name in wanted:
        if names.count(name) > 1:
            raise InputError(f"The header names the column '{name}' twice. Rename one.")

    stream.seek(0)
    body = islice(stream, header_index + 1, None)
    rows, lines = _csv_rows(body, delimiter, header, first_line=header_index + 2)
    columns = {
        name: [unguard(cell) if "'" in (cell := row[index]) else cell for row in rows]
        for index, name in enumerate(names)
        if name in wanted
    }
    return Table(columns, lines)


def _csv_rows(
    body: Iterator[str], delimiter: str, header: list[str], *, first_line: int
) -> tuple[list[list[str]], list[int]]:
    # Spaces after separators are layout if the header has them, and otherwise part of the text.
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    reader = csv.reader(body, delimiter=delimiter, strict=True, skipinitialspace=spaced)
    rows, lines, line, width = [], [], first_line, len(header)
    try:
        for count, row in enumerate(reader, start=1):
            _check_row_count(count)
            if len(row) != width:
                if any(cell.strip() for cell in row[width:]):
                    raise InputError(
                        f"Line {line} has {len(row)} cells, but the header has {width}. "
                        f"Put quotes around text that contains {delimiter!r}."
                    )
                row += [""] * (width - len(row))
            # Files joined end to end repeat their header.
            repeats_header = width > 1 and row[1:] == header[1:] and header[0] in row[0]
            if "".join(row).strip() and not repeats_header:
                rows.append(row)
                lines.append(line)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {line} is not valid CSV ({error}). Look there for a stray or unclosed quote, "
            "or a cell that is far too long."
        ) from error
    return rows, lines


def _read_json_lines(text: str, required: Sequence[str], wanted: Sequence[str]) -> Table:
    records, lines = [], []
    found: dict[str, None] = {}
    for number, line in enumerate(io.StringIO(text), start=1):
        if not line.strip():
            continue
        try:
            # Numbers stay as written, so that long ids keep every digit.
            fields = json.loads(line, parse_int=str, parse_float=str).items()
        except (ValueError, AttributeError, RecursionError) as error:
            raise InputError(f"Line {number} is not a JSON object.") from error
        record = {_column_name(key): value for key, value in fields}
        found.update(dict.fromkeys(record))
        records.append([_json_cell(record.get(name), name, number) for name in wanted])
        lines.append(number)
        _check_row_count(len(lines))
    if not found.keys() >= set(required):
        raise _missing_columns(required, list(found))
    columns = {
        name: [record[index] for record in records]
        for index, name in enumerate(wanted)
        if name in found
    }
    return Table(columns, lines)


def _json_cell(value: object, name: str, line: int) -> str:
    cell = "" if value is None else str(value)
    if isinstance(value, dict | list) or _SURROGATE_OR_NUL.search(cell):
        raise InputError(f"Line {line}: '{name}' must be plain text.")
    return cell

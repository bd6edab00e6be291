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
    if text.lstrip()[:2] == '{"':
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
    candidates = [
        (number, delimiter, next(csv.reader([line[:10_000]], delimiter=delimiter), []))
        for number, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]

    def fit(candidate: tuple[int, str, list[str]]) -> tuple[bool, int, int]:
        number, _, cells = candidate
        names = {_column_name(cell) for cell in cells} - {""}
        known = len(names.intersection(wanted))
        # Among equals the earliest line wins; with no known name, the widest is the best guess.
        return names.issuperset(required), known, -number if known else len(names)

    best = max(candidates, key=lambda candidate: (*fit(candidate), len(candidate[2])))
    if not fit(best)[0]:
        raise _missing_columns(required, best[2])
    return best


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
            if "".join(row).strip() and (width == 1 or row != header):
                rows.append(row)
                lines.append(line)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {line} is not valid CSV ({error}). Look there for a stray or unclosed quote."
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

"""Columns of text, which every format is read into."""

import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from modeling.errors import InputError
from modeling.files.fields import Wanted
from modeling.phrasing import counted
from modeling.progress import Progress, ignore_progress
from modeling.spreadsheet import unguard

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5000
# Few enough that a block's rows are freed before the garbage collector has to keep them.
BLOCK_ROWS = 400
SAMPLE_ROWS = 5000  # of the columns that no field could use
_VARIED = frozenset(["text", "review_id", "user_id", "date"])
_REPORT_ROWS = 50_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} columns.")


class Origin(NamedTuple):
    file: str  # blank for a plain upload
    unit: str  # what its numbers count: line, row or record

    def place(self, number: int) -> str:
        return f"{self.unit} {number}" + (f" of {self.file}" if self.file else "")

    def sentence(self, number: int, predicate: str) -> str:
        place = self.place(number)
        return f"{place[0].upper()}{place[1:]} {predicate}."


class BadRow(NamedTuple):
    origin: Origin
    line: int
    problem: str  # follows "Line 3"
    content: str


@dataclass
class Intake:
    """What the sheets of one upload share."""

    wanted: Wanted
    rows_per_sheet: int | None = None  # for a preview
    on_progress: Progress = ignore_progress
    share_read: Callable[[], float] = float  # of the file that is being read
    row_count: int = 0
    cut_short: bool = False
    encodings: dict[str, str] = field(default_factory=dict)  # with words that each guess gave

    def count(self, rows: int) -> None:
        before, self.row_count = self.row_count, self.row_count + rows
        check_rows(self.row_count)
        if self.row_count // _REPORT_ROWS > before // _REPORT_ROWS:
            self.on_progress(f"Read {counted(before, 'row')}", self.share_read())

    def encoding_notes(self) -> list[str]:
        """Unicode proves itself. Any other encoding is a guess, so the user gets to check it."""
        return [
            f"The file is not Unicode, and was read as {encoding}, which gives {words}. "
            "If that looks wrong, choose the encoding."
            for encoding, words in self.encodings.items()
            if words
        ]


class Sheet:
    """One table, or several of the same layout end to end."""

    def __init__(self, origin: Origin, intake: Intake) -> None:
        self.origins, self._starts, self.intake = [origin], [0], intake
        self.lines = array("i")  # a tenth of the room of a list
        self.cells: dict[str, list[str]] = {}
        self.whole: set[str] = set()  # the other columns end after the sample
        self.bad_rows: list[BadRow] = []
        self.guarded = False  # whether an apostrophe may guard a formula, as in CSV
        self._shared: dict[str, dict[str, str]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def full(self) -> bool:
        """Whether a preview has seen enough. Ask only when there is more to add."""
        full = len(self) >= (self.intake.rows_per_sheet or MAX_ROWS + 1)
        self.intake.cut_short |= full
        return full

    def origin_of_rows(self) -> list[Origin]:
        found: list[Origin] = []
        for origin, end in zip(self.origins, [*self._starts[1:], len(self)], strict=True):
            found += [origin] * (end - len(found))
        return found

    def needs(self, column: str) -> bool:
        if column not in self.cells:
            check_columns(len(self.cells) + 1)
            if fields := self.intake.wanted.ranks(column):
                self.whole.add(column)
            if fields and _VARIED.isdisjoint(fields):
                self._shared[column] = {}  # so a venue's name on a thousand rows is kept once
            self.cells[column] = [""] * (len(self) if column in self.whole else 0)
        return column in self.whole or len(self) < SAMPLE_ROWS

    def add(self, lines: Sequence[int], columns: Mapping[str, Sequence[str]]) -> None:
        self.intake.count(len(lines))
        self._extend(lines, {n: self._tidy(n, c) for n, c in columns.items() if self.needs(n)})

    def reject(self, line: int, problem: str, content: str) -> None:
        self.intake.count(1)
        self.bad_rows.append(BadRow(self.origins[0], line, problem, _storable(content[:2000])))

    def absorb(self, other: "Sheet") -> None:
        self.origins += other.origins
        self._starts += [len(self) + start for start in other._starts]
        self.bad_rows += other.bad_rows
        self._extend(other.lines, {n: cells for n, cells in other.cells.items() if self.needs(n)})

    def _extend(self, lines: Sequence[int], columns: Mapping[str, Sequence[str]]) -> None:
        for name, cells in columns.items():
            self.cells[name] += [""] * (len(self) - len(self.cells[name]))
            self.cells[name] += cells
        self.lines.extend(lines)
        for name in self.whole - columns.keys():
            self.cells[name] += [""] * len(lines)

    def _tidy(self, column: str, cells: Sequence[str]) -> Sequence[str]:
        joined = "\n".join(cells)
        wide = "" if joined.isascii() else "".join(filterfalse(str.isascii, cells))
        if "\0" in joined or not _encodes(wide):
            cells = list(map(_storable, cells))
        if self.guarded and "'" in joined and (joined[0] == "'" or "\n'" in joined):
            cells = list(map(unguard, cells))
        if (shared := self._shared.get(column)) is not None:
            return list(map(shared.setdefault, cells, cells))
        return cells


def _encodes(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _storable(cell: str) -> str:
    """Without what a database refuses: NUL, and the half of an emoji that a cut can leave."""
    return _SURROGATE.sub("\ufffd", cell.replace("\0", ""))

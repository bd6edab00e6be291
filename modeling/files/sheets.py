"""Tables of text, which every format is read into, and the limits on their size."""

import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.files.accounts import REJECTED, Origin, Skipped
from modeling.files.columns import Column, Spool
from modeling.files.fields import ExpectedFields
from modeling.files.writing import unguard

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5000
MAX_CELL_BYTES = 2**30  # a small file can say that one long value belongs to every row
_REPORT_ROWS = 50_000
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} columns.")


@dataclass
class ParseState:
    """What the sheets of one upload share."""

    expected: ExpectedFields
    rows_per_sheet: int | None = None  # for a preview
    on_progress: Progress = ignore_progress
    share_read: Callable[[], float] = float  # of the file that is being read
    spool: Spool = field(default_factory=Spool)
    row_count: int = 0
    cell_bytes: int = 0
    cut_short: bool = False
    encodings: dict[str, str] = field(default_factory=dict)  # with a note on each that is a guess

    def count(self, rows: int, cell_bytes: int = 0) -> None:
        before, self.row_count = self.row_count, self.row_count + rows
        check_rows(self.row_count)
        self.cell_bytes += cell_bytes
        if self.cell_bytes > MAX_CELL_BYTES:
            raise InputError(f"The cells hold more than the limit of {MAX_CELL_BYTES >> 30} GB.")
        if self.row_count // _REPORT_ROWS > before // _REPORT_ROWS:
            self.on_progress(f"Read {counted(before, 'row')}", self.share_read())


class Sheet:
    """One table, or several of the same layout end to end."""

    def __init__(self, origin: Origin, state: ParseState) -> None:
        self.origin, self.state = origin, state
        self.files = [origin.file]
        self.origins: list[Origin] = []  # of each row
        self.lines = array("i")  # a tenth of the room of a list
        self.cells: dict[str, Column] = {}
        self.bad_rows: list[Skipped] = []
        self.guarded = False  # whether an apostrophe may guard a formula, as in CSV

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def full(self) -> bool:
        """Whether a preview has seen enough. Ask only when there is more to add."""
        full = len(self) >= (self.state.rows_per_sheet or MAX_ROWS + 1)
        self.state.cut_short |= full
        return full

    def column(self, name: str) -> Column:
        if name not in self.cells:
            check_columns(len(self.cells) + 1)
            self.cells[name] = Column(self.state.spool)
            self._pad(self.cells[name])
        return self.cells[name]

    def add(self, lines: Sequence[int], columns: Mapping[str, Sequence[str]]) -> None:
        for name, cells in columns.items() if lines else ():
            page = self._page(cells)
            self.state.count(0, len(page))
            self.column(name).add_page(page, len(cells))
        self.state.count(len(lines))
        self._grow(lines, [self.origin] * len(lines))
        if not self.cells and len(self) > _REPORT_ROWS:
            raise InputError(f"The first {_REPORT_ROWS:,} records are empty.")

    def reject(self, line: int, problem: str, content: str) -> None:
        self.state.count(1)
        self.bad_rows.append(
            Skipped(self.origin, line, REJECTED, problem, text=storable(content[:2000]))
        )

    def absorb(self, other: "Sheet") -> None:
        for name, cells in other.cells.items():
            self.column(name).extend(cells)
        self.files += other.files
        self.bad_rows += other.bad_rows
        self._grow(other.lines, other.origins)

    def _grow(self, lines: Sequence[int], origins: list[Origin]) -> None:
        self.lines.extend(lines)
        self.origins += origins
        for cells in self.cells.values():
            self._pad(cells)

    def _pad(self, cells: Column) -> None:
        if missing := len(self) - len(cells):
            cells.add_page(b"", missing)

    def _page(self, cells: Sequence[str]) -> bytes:
        page = "\0".join(cells)
        if self.guarded and "'" in page and (page[0] == "'" or "\0'" in page):
            page = "\0".join(cells := list(map(unguard, cells)))
        try:
            if (encoded := page.encode()).count(0) < len(cells):
                return encoded
        except UnicodeEncodeError:
            pass
        return "\0".join(map(storable, cells)).encode()


def storable(cell: str) -> str:
    """Without what a database refuses: NUL, and the half of an emoji that a cut can leave."""
    return _SURROGATE.sub("\ufffd", cell.replace("\0", ""))

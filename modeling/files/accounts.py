"""What became of each row that was not imported."""

from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import merge
from typing import NamedTuple

import msgspec

from modeling.common.phrasing import counted
from modeling.files.columns import Column, Spool
from modeling.files.writing import Row

WITHOUT_TEXT, DUPLICATE, REJECTED = "without text", "duplicate", "rejected"
SKIPPED_COLUMNS = ("file", "line", "outcome", "reason", "review_id", "venue_id", "text")


class Origin(NamedTuple):
    file: str  # blank for a plain upload
    unit: str  # what its numbers count: line, row or record

    def place(self, number: int) -> str:
        return f"{self.unit} {number}" + (f" of {self.file}" if self.file else "")


class Skipped(NamedTuple):
    origin: Origin
    line: int
    outcome: str
    reason: str  # follows "Line 3"
    review_id: str = ""
    venue_id: str = ""
    text: str = ""  # or the whole row, where it could not be split

    def __str__(self) -> str:
        place = self.origin.place(self.line)
        return f"{place[0].upper()}{place[1:]} {self.reason}."


_DECODER = msgspec.json.Decoder(Skipped)


class Account:
    """Skipped rows, on disk: next month's export may repeat a million."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._parts = spool, list[Column]()
        self.counts: Counter[str] = Counter()  # by outcome

    def extend(self, rows: Iterable[Skipped]) -> None:
        def written(row: Skipped) -> str:
            self.counts[row.outcome] += 1
            return msgspec.json.encode(row).decode()

        self._parts.append(Column(self._spool, map(written, rows)))

    def __len__(self) -> int:
        return self.counts.total()

    def __iter__(self) -> Iterator[Skipped]:
        return iter(merge(*(map(_DECODER.decode, part) for part in self._parts if part)))

    def first_rejected(self) -> Skipped:
        return next(row for row in self if row.outcome == REJECTED)

    def notes(self) -> Iterator[str]:
        if count := self.counts[WITHOUT_TEXT]:
            yield f"Skipped {counted(count, 'row')} without text."
        if count := self.counts[DUPLICATE]:
            yield f"Skipped {counted(count, 'duplicate')}."
        if count := self.counts[REJECTED]:
            yield f"Rejected {counted(count, 'row')}. {self.first_rejected()}"


def skipped_rows(skipped: Iterable[Skipped]) -> Iterator[Row]:
    """A rejected row keeps all its text, so that it can be mended and added."""
    for row in skipped:
        yield row.origin.file, *row[1:-1], row.text if row.outcome == REJECTED else row.text[:80]

"""What became of each row that was not imported."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from modeling.files.sheets import Origin
from modeling.phrasing import counted
from modeling.writing import Row

WITHOUT_TEXT, DUPLICATE, REJECTED = "without text", "duplicate", "rejected"
SKIPPED_COLUMNS = ("file", "line", "outcome", "reason", "review_id", "venue_id", "text")


class Skipped(NamedTuple):
    origin: Origin
    line: int
    outcome: str
    reason: str  # follows "Line 3"
    review_id: str = ""
    venue_id: str = ""
    text: str = ""  # or the whole row, where it could not be split

    def __str__(self) -> str:
        return self.origin.sentence(self.line, self.reason)


def skipped_rows(skipped: Sequence[Skipped]) -> Iterator[Row]:
    """A rejected row keeps all its text, so that it can be mended and added."""
    for row in sorted(skipped):
        yield row.origin.file, *row[1:-1], row.text if row.outcome == REJECTED else row.text[:80]


def skipped_notes(skipped: Sequence[Skipped]) -> list[str]:
    counts, notes = Counter(row.outcome for row in skipped), []
    if counts[WITHOUT_TEXT]:
        notes.append(f"Skipped {counted(counts[WITHOUT_TEXT], 'row')} without text.")
    if counts[DUPLICATE]:
        notes.append(f"Skipped {counted(counts[DUPLICATE], 'duplicate')}.")
    if counts[REJECTED]:
        first = min(row for row in skipped if row.outcome == REJECTED)
        notes.append(f"Rejected {counted(counts[REJECTED], 'row')}. {first}")
    return notes

"""How the start of an upload would be read, for the user to check."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice

from modeling.errors import InputError
from modeling.files.formats import read_sheets
from modeling.files.mapping import columns_of
from modeling.files.options import ColumnQuestion, ReadOptions
from modeling.files.review_sheets import known_columns
from modeling.files.reviews import Review, ReviewFile, review_intake, reviews_in
from modeling.files.sheets import Sheet

PREVIEW_ROWS = 20_000  # of each sheet
_SHOWN_ROWS = 6


@dataclass
class Preview:
    encoding: str = ""  # blank where the format settles it
    columns: list[str] = field(default_factory=list)
    cells: dict[str, list[str]] = field(default_factory=dict)  # the first of each column
    mapping: dict[str, str] = field(default_factory=dict)
    problem: str = ""  # why it cannot be imported like this
    asks_for: str = ""  # the field that the user must choose a column for
    complete: bool = True  # whether the counts are of the whole file
    review_count: int = 0
    venue_count: int = 0
    notes: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    days: list[str | None] = field(default_factory=list)


def preview_reviews(
    content: bytes, options: ReadOptions, adjust: Callable[[ReviewFile], None] | None = None
) -> Preview:
    """`adjust` may change the reviews before they are shown, or refuse them."""
    intake, preview = review_intake(options), Preview()
    intake.rows_per_sheet = PREVIEW_ROWS
    try:
        sheets = read_sheets(BytesIO(content), intake)
        _describe(preview, sheets)
        file = reviews_in(sheets, intake)
        preview.mapping = file.mapping
        if adjust:
            adjust(file)
    except ColumnQuestion as error:
        preview.problem, preview.asks_for = error.question, error.field
    except InputError as error:
        preview.problem = str(error)
    else:
        preview.review_count, preview.venue_count = len(file), len(set(file.columns["venue_id"]))
        rows = islice(zip(*file.columns.values(), strict=True), _SHOWN_ROWS)
        preview.reviews, preview.days = list(map(Review._make, rows)), file.days[:_SHOWN_ROWS]
        preview.notes = file.notes
    preview.encoding = options.encoding or ", ".join(intake.encodings)
    preview.complete = not intake.cut_short
    return preview


def _describe(preview: Preview, sheets: list[Sheet]) -> None:
    preview.columns, shown = columns_of(sheets), max(sheets, key=len)
    for sheet in sorted(sheets, key=len):
        with suppress(ColumnQuestion):
            if mapping := known_columns(sheet):
                preview.mapping, shown = mapping, sheet
    count = min(len(shown), _SHOWN_ROWS)
    preview.cells = {
        name: (cells[:count] + [""] * count)[:count] for name, cells in shown.cells.items()
    }

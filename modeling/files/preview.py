"""How the start of an upload would be read, for the user to check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

from modeling.common.errors import InputError
from modeling.files.files import Content, EncodingQuestion
from modeling.files.formats import read_sheets
from modeling.files.isolation import read_safely
from modeling.files.mapping import columns_of
from modeling.files.options import ColumnQuestion, ReadOptions
from modeling.files.review_sheets import Layout
from modeling.files.reviews import Review, ReviewFile, review_parse_state, reviews_in
from modeling.files.sheets import ParseState

PREVIEW_ROWS = 20_000  # of each sheet
_FURTHER = 5  # times as many, for a file that is added to a dataset
_SHOWN_ROWS, _SHOWN_LENGTH = 6, 500


@dataclass
class Preview:
    encoding: str = ""  # blank where the format settles it
    columns: list[str] = field(default_factory=list)
    cells: dict[str, list[str]] = field(default_factory=dict)  # the first of each column
    mapping: dict[str, str] = field(default_factory=dict)
    problem: str = ""  # why it cannot be imported like this
    asks_for: str = ""  # the field that the user must choose a column for
    unreadable: bool = False  # whatever the user chooses
    rating_scale: int = 0
    complete: bool = True  # whether the counts are of the whole file
    review_count: int = 0
    venue_count: int = 0
    notes: list[str] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    days: list[str | None] = field(default_factory=list)

    @contextmanager
    def noting_problem(self) -> Iterator[None]:
        try:
            yield
        except ColumnQuestion as error:
            self.problem, self.asks_for = error.question, error.field
        except InputError as error:
            self.problem = str(error)
            self.unreadable = not isinstance(error, EncodingQuestion)


def preview_reviews(
    content: Content,
    options: ReadOptions,
    on_read: Callable[[ReviewFile], None] | None = None,
    *,
    further: bool = False,
) -> Preview:
    """`on_read` gets the reviews, and may refuse them. `further` reads more of a large file."""
    state, file = review_parse_state(options), None
    state.rows_per_sheet = PREVIEW_ROWS * (_FURTHER if further else 1)
    with (preview := Preview()).noting_problem():
        preview, file = read_safely(_previewed, content, state)
    if file is None:
        return preview
    with preview.noting_problem():
        if on_read:
            on_read(file)
        preview.review_count, preview.venue_count = len(file), len(set(file.columns["venue_id"]))
        rows = islice(zip(*file.columns.values(), strict=True), _SHOWN_ROWS)
        preview.reviews, preview.days = list(map(Review._make, rows)), file.days[:_SHOWN_ROWS]
        preview.notes, preview.rating_scale = file.notes, file.rating_scale
    return preview


def _previewed(content: IO[bytes], state: ParseState) -> tuple[Preview, ReviewFile | None]:
    preview, layout, file = Preview(), None, None
    with preview.noting_problem():
        layout = Layout(read_sheets(content, state))
        file = reviews_in(layout, state)
    preview.encoding = state.expected.options.encoding or ", ".join(state.encodings)
    preview.complete = not state.cut_short
    if layout:
        shown = max(layout.reviews or layout.mappers, key=lambda mapper: len(mapper.sheet))
        preview.columns, preview.unreadable = columns_of(layout.sheets), False
        preview.mapping = file.mapping if file else shown.mapping
        for name, cells in shown.sheet.cells.items():
            preview.cells[name] = [cell[:_SHOWN_LENGTH] for cell in cells[:_SHOWN_ROWS]]
    return preview, file

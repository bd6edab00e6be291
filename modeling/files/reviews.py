"""An upload to reviews, with an account of every row."""

import hashlib
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, compress, count, groupby
from operator import attrgetter, itemgetter, not_
from typing import IO, Any, NamedTuple

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.files import values
from modeling.files.accounts import DUPLICATE, REJECTED, WITHOUT_TEXT, Account, Origin, Skipped
from modeling.files.columns import Column, Spool
from modeling.files.dates import days_of, is_ambiguous
from modeling.files.fields import CLUES, ExpectedFields, spelled_as
from modeling.files.files import Content
from modeling.files.formats import read_sheets
from modeling.files.isolation import read_safely
from modeling.files.mapping import cells_of, columns_of
from modeling.files.options import AUTOMATIC, MAX_LABEL_LENGTH, ReadOptions
from modeling.files.review_mapping import Mapper
from modeling.files.review_sheets import Layout, not_reviews
from modeling.files.shapes import is_sentence
from modeling.files.sheets import ParseState
from modeling.files.venues import (
    NO_VENUE,
    ONLY_VENUE,
    addresses_of,
    settled_venues,
    with_typed_name,
)

MAX_TEXT_LENGTH = 50_000
DERIVED_ID = re.compile(r"r[0-9a-f]{12}(?:[-.]\d+)*")
_HASH = hashlib.blake2b(digest_size=6)
_REUSED_ID = (
    "reuses the review_id '{id}' of {place} for a different review. Make the ids unique, or "
    "choose no review_id column"
)

Columns = dict[str, Any]  # by field: a Column, or a list of a few values
Outcomes = dict[int, tuple[str, str]]  # by row, with the reason


class Review(NamedTuple):
    """Every field but the text is blank where unknown."""

    text: str
    review_id: str = ""
    venue_id: str = ONLY_VENUE
    venue_name: str = ""
    category: str = ""
    user_id: str = ""
    stars: str = ""
    date: str = ""
    item: str = ""  # the dish or attraction that it is a review of


class ReviewFile:
    """Held by column, most of them on disk."""

    def __init__(self, spool: Spool) -> None:
        self.columns: Columns = {name: [] for name in Review._fields}
        self.days: list[str | None] = []
        self.origins: list[Origin] = []
        self.lines = array("i")
        self.skipped = Account(spool)
        self.assumptions: list[str] = []
        self.mapping: dict[str, str] = {}  # field → column
        self.source_columns: list[str] = []
        self.addresses: dict[str, str] = {}  # by venue id, where known
        self.rating_scale = 0  # of the file, if it has ratings

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def reviews(self) -> list[Review]:
        return list(map(partial(tuple.__new__, Review), zip(*self.columns.values(), strict=True)))

    @property
    def notes(self) -> list[str]:
        """What was assumed or skipped."""
        return [*self.assumptions, *self.skipped.notes()]

    def place(self, row: int) -> str:
        return self.origins[row].place(self.lines[row])

    def skip(self, rows: Mapping[int, tuple[str, str]]) -> None:
        """Take out these rows, each with its outcome and the reason."""
        if not rows:
            return
        kept = bytes(map(not_, map(rows.__contains__, range(len(self)))))
        shown = (self.columns[name] for name in ("review_id", "venue_id", "text"))
        left = compress(zip(count(), *shown), map(not_, kept))
        self.skipped.extend(
            Skipped(self.origins[row], self.lines[row], *rows[row], *cells) for row, *cells in left
        )
        for name, cells in self.columns.items():
            gather = partial(Column, cells.spool) if isinstance(cells, Column) else list
            self.columns[name] = gather(compress(cells, kept))
        self.days = list(compress(self.days, kept))
        self.origins = list(compress(self.origins, kept))
        self.lines = array("i", compress(self.lines, kept))


def review_parse_state(options: ReadOptions, on_progress: Progress = ignore_progress) -> ParseState:
    return ParseState(
        ExpectedFields(["text"], Review._fields[1:], options, CLUES), on_progress=on_progress
    )


def read_reviews(
    content: Content,
    options: ReadOptions = AUTOMATIC,
    on_progress: Progress = ignore_progress,
) -> ReviewFile:
    return read_safely(_read, content, review_parse_state(options, on_progress))


def _read(file: IO[bytes], state: ParseState) -> ReviewFile:
    return reviews_in(Layout(read_sheets(file, state)), state)


def reviews_in(layout: Layout, state: ParseState) -> ReviewFile:
    layout.settle()
    state.on_progress("Checking the rows", 1)
    file, names, unusable = ReviewFile(state.spool), Column(state.spool), Outcomes()
    for mapper in layout.reviews:
        columns = _columns(mapper, layout)
        file.addresses |= addresses_of(columns["venue_id"], columns.pop("address"))
        names.extend(_ids(mapper, columns))
        file.rating_scale = _convert(mapper, columns, layout) or file.rating_scale
        unusable |= {len(file) + row: why for row, why in _unusable(mapper, columns).items()}
        _append(file, mapper, columns)
    file.skip(unusable | _name_reviews(file, names, unusable, layout))
    if (rejected := file.skipped.counts[REJECTED]) > len(file):
        raise InputError(f"Most rows cannot be read. {file.skipped.first_rejected()}")
    if not file and not rejected:
        raise InputError("The file has no review with text.")
    unused = dict.fromkeys(note for mapper in layout.reviews for note in mapper.notes)
    notes = *state.encodings.values(), *layout.notes, *_gap_notes(file), *unused
    file.assumptions, file.source_columns = list(filter(None, notes)), columns_of(layout.sheets)
    return file


def _columns(mapper: Mapper, layout: Layout) -> Columns:
    columns: Columns = layout.venue_columns(mapper)
    for name in ("review_id", "user_id", "stars", "date", "item"):
        columns[name] = layout.labels(mapper, name)
    if venue := mapper.sheet.state.expected.options.venue.strip():
        columns["venue_name"] = with_typed_name(columns["venue_id"], columns["venue_name"], venue)
    columns["venue_id"], columns["venue_name"] = settled_venues(
        columns["venue_id"], columns["venue_name"]
    )
    columns["venue_name"] = Column(mapper.sheet.state.spool, columns["venue_name"])
    columns["text"] = texts = cells_of(mapper.sheet, mapper.found["text"])
    if texts.holds(" Google"):
        columns["text"] = texts.mapped(values.one_version, holding=" Google")
        if translated := columns["text"].count_unlike(texts):
            layout.notes.append(
                f"Of {counted(translated, 'review')} with a translation by Google, kept one "
                "version: the one more like English."
            )
    return columns


def _convert(mapper: Mapper, columns: Columns, layout: Layout) -> int:
    """The text to plain text, and ratings to stars. Returns their scale."""
    columns["text"] = columns["text"].changed(values.plain_text)
    written, notes, options = columns["stars"], layout.notes, mapper.sheet.state.expected.options
    if not (uses := Counter(filter(None, written))):
        return 0
    # A few low ratings do not show their scale, but last month's export did.
    as_before = columns_of(layout.sheets) == options.earlier_header
    scale = options.rating_scale or max(
        values.scale_of(uses), options.earlier_rating_scale * as_before
    )
    stars = {cell: values.out_of_five(cell, scale) for cell in ("", *uses)}
    columns["stars"] = written.mapped(stars.__getitem__)
    if scale != 5:
        notes.append(
            f"Read '{mapper.found['stars']}' as ratings out of {scale}, so {scale * 4 // 5} is "
            "4 stars."
        )
    if unread := [cell for cell in uses if not stars[cell]]:
        count = counted(sum(map(uses.__getitem__, unread)), "rating")
        notes.append(f"Left out {count} with no number up to {scale}, such as '{unread[0][:40]}'.")
    return scale


def _append(file: ReviewFile, mapper: Mapper, columns: Columns) -> None:
    options = mapper.sheet.state.expected.options
    days = days_of(columns["date"], options.date_order, options.earlier_date_order)
    for name, cells in file.columns.items():
        file.columns[name] = _joined(cells, columns[name])
    file.days, file.origins = _joined(file.days, days), _joined(file.origins, mapper.sheet.origins)
    file.lines += mapper.sheet.lines
    file.skipped.extend(mapper.sheet.bad_rows)
    file.mapping = mapper.mapping | file.mapping


def _joined(first: Any, more: Any) -> Any:
    """Most files have one sheet, whose lists need no copy. Any may be shared, so none grows."""
    return first + more if first else more


def _unusable(mapper: Mapper, columns: Columns) -> Outcomes:
    found = {row: (REJECTED, reason) for row, reason in not_reviews(mapper.sheet).items()}
    for name, cells in columns.items():
        limit = MAX_TEXT_LENGTH if name == "text" else MAX_LABEL_LENGTH
        if isinstance(cells, Column) and cells.is_within(limit):
            continue
        if max(map(len, cells), default=0) > limit:
            why = REJECTED, f"has a {name} longer than the limit of {limit:,} characters"
            found |= {row: why for row, cell in enumerate(cells) if len(cell) > limit}
    blank = compress(count(), map(not_, map(str.strip, columns["text"])))
    return found | dict.fromkeys(blank, (WITHOUT_TEXT, "has no text"))


def _ids(mapper: Mapper, columns: Columns) -> Iterable[str]:
    """A row with no id gets one made from its content, so that row order does not matter.

    Users keep scores and grades under these ids, so what goes into them never changes: in a file
    with a `text` column, the cells of the columns that bear a field's own name, as written.
    """
    if all(ids := columns["review_id"]):
        return ids
    if spelled_as(mapper.found["text"]) != "text":
        parts = columns | {"stars": values.converted(columns["stars"], values.stars_of)}
    else:
        own = {spelled_as(name): name for name in mapper.sheet.cells}
        parts = {f: cells_of(mapper.sheet, own.get(f, "")).trimmed() for f in Review._fields[2:]}
        venues = (values.converted(parts[field], str) for field in ("venue_id", "venue_name"))
        parts["venue_id"], parts["venue_name"] = settled_venues(*venues)
        parts["text"] = cells_of(mapper.sheet, mapper.found["text"])
        parts["review_id"] = cells_of(mapper.sheet, "")
    rows = map("\0".join, zip(*(parts[name] for name in Review._fields), strict=True))
    return map(_given_or_digest, ids, rows)


def _given_or_digest(given: str, row: str) -> str:
    digest = _HASH.copy()  # faster than making one
    digest.update(row.encode())
    return given or "r" + digest.hexdigest()


def _name_reviews(file: ReviewFile, names: Column, unusable: Outcomes, layout: Layout) -> Outcomes:
    """Give each row an id of its own. Returns the rows that only repeat one."""
    hashes = np.fromiter(map(hash, names), np.int64, len(names))
    hashes[list(unusable)] = list(unusable)  # so that they repeat nothing
    hashes.sort()
    repeated = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist())
    repeats, copies = Outcomes(), Counter[str]()
    first: dict[int, tuple[int, int]] = {}
    unsigned: dict[int, int] = {}  # whole rows that repeat an earlier one
    sentences: set[int] = set()

    def named(row: int, name: str, given: str, *cells: Any) -> str:
        if row in unusable or hash(name) not in repeated:
            return given if row in unusable else name
        venue, text, user, date, whole = cells
        content = hash((venue, text) if given else tuple(map(str.strip, whole)))
        earlier, known = first.setdefault(hash(given or (name, venue, user, date)), (row, content))
        if earlier != row and known == content and not (given or user):
            unsigned[row] = earlier
            sentences.update([row] * is_sentence(text))
        if given and known != content:
            reason = _REUSED_ID.format(id=given, place=file.place(earlier))
            repeats[row] = REJECTED, reason
        # Two people can both write "Great!". But pages overlap, and one person's row may repeat.
        elif earlier != row and (
            given or file.origins[earlier] != file.origins[row] or (user and known == content)
        ):
            repeats[row] = DUPLICATE, f"repeats {file.place(earlier)}"
        copies[name] += 1
        return name if given or copies[name] == 1 else f"{name}-{copies[name]}"

    if repeated or unusable:
        wholes = (zip(*mapper.sheet.cells.values(), strict=True) for mapper in layout.reviews)
        compared = [file.columns[name] for name in ("venue_id", "text", "user_id", "date")]
        compared = [*compared, chain.from_iterable(wholes)] if repeated else []
        names = Column(
            names.spool, map(named, count(), names, file.columns["review_id"], *compared)
        )
    file.columns["review_id"] = names
    for row, earlier in unsigned.items():
        page = {row + step: earlier + step for step in (-1, 0, 1)}
        if page.items() <= unsigned.items() and not sentences.isdisjoint(page):
            repeats |= {one: (DUPLICATE, f"repeats {file.place(page[one])}") for one in page}
    return repeats


def _gap_notes(file: ReviewFile) -> Iterator[str]:
    ids = file.columns["venue_id"]
    for key in (NO_VENUE, ONLY_VENUE):
        if (lost := ids.count(key)) and file.mapping.keys() & {"venue_id", "venue_name"}:
            yield f"Put {counted(lost, 'review')} with no venue under '{key}'."
        elif lost:
            yield "No column names the venue, so all reviews count as one venue."
    unread = filter(None, compress(file.columns["date"], map(not_, file.days)))
    if None in file.days and (example := next(unread, None)):
        advice = " Choose the order of day and month." if is_ambiguous(example) else ""
        yield (
            f"{counted(1 + sum(1 for _ in unread), 'date')} such as '{example}' named no day for "
            f"certain, so date filters leave those reviews out.{advice}"
        )


class Venue(NamedTuple):
    venue_id: str
    name: str
    category: str


def venues_of(reviews: Iterable[Review]) -> list[Venue]:
    rows = Counter(map(attrgetter("venue_id", "venue_name", "category"), reviews))
    return [Venue(key, name or key, category) for key, name, category, _ in described_venues(rows)]


def described_venues(rows: Counter[tuple[str, str, str]]) -> Iterator[tuple[str, str, str, int]]:
    """Id, name, category and size, in id order. Where rows disagree, the commonest wins."""

    def commonest(ways: list[tuple[str, str, str]], part: int) -> str:
        uses = Counter[str]()
        for way in ways:
            uses[way[part]] += rows[way] * bool(way[part])
        return max(sorted(uses), key=uses.__getitem__)

    for venue_id, group in groupby(sorted(rows), itemgetter(0)):
        ways = list(group)
        described = ways[0][1:] if len(ways) == 1 else (commonest(ways, 1), commonest(ways, 2))
        yield venue_id, *described, sum(map(rows.__getitem__, ways))

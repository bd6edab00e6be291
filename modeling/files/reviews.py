"""An upload to reviews, with an account of every row."""

import hashlib
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BytesIO
from itertools import compress, count
from operator import not_
from typing import NamedTuple

from modeling.errors import InputError
from modeling.files import values
from modeling.files.accounts import DUPLICATE, REJECTED, WITHOUT_TEXT, Skipped, skipped_notes
from modeling.files.dates import days_of, is_ambiguous
from modeling.files.fields import CLUES, Wanted, spelled_as
from modeling.files.formats import read_sheets
from modeling.files.mapping import columns_of
from modeling.files.options import AUTOMATIC, MAX_LABEL_LENGTH, ReadOptions
from modeling.files.review_mapping import Mapper
from modeling.files.review_sheets import (
    Columns,
    Layout,
    labels_of,
    lay_out,
    not_reviews,
    venue_columns,
)
from modeling.files.sheets import Intake, Origin, Sheet
from modeling.files.venues import (
    NO_VENUE,
    ONLY_VENUE,
    addresses_of,
    settled_venues,
    with_typed_name,
)
from modeling.phrasing import counted

MAX_TEXT_LENGTH = 50_000
DERIVED_ID = re.compile(r"r[0-9a-f]{12}(?:[-.]\d+)*")
_HASH = hashlib.blake2b(digest_size=6)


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


@dataclass
class ReviewFile:
    """Held by column, which takes much less memory than a million tuples."""

    columns: Columns = field(default_factory=lambda: {name: [] for name in Review._fields})
    days: list[str | None] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    lines: "array[int]" = field(default_factory=lambda: array("i"))
    skipped: list[Skipped] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)  # field → column
    source_columns: list[str] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)  # by venue id, where known

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def reviews(self) -> list[Review]:
        return list(map(partial(tuple.__new__, Review), zip(*self.columns.values(), strict=True)))

    @property
    def notes(self) -> list[str]:
        """What was assumed or skipped."""
        return self.assumptions + skipped_notes(self.skipped)

    def place(self, row: int) -> str:
        return self.origins[row].place(self.lines[row])

    def skip(self, rows: dict[int, tuple[str, str]]) -> None:
        """Take out these rows, each with its outcome and the reason."""
        if not rows:
            return
        kept = [True] * len(self)
        shown = [self.columns[name] for name in ("review_id", "venue_id", "text")]
        for row, (outcome, reason) in rows.items():
            kept[row] = False
            cells = [column[row] for column in shown]
            self.skipped.append(
                Skipped(self.origins[row], self.lines[row], outcome, reason, *cells)
            )
        self.columns = {name: list(compress(one, kept)) for name, one in self.columns.items()}
        self.days = list(compress(self.days, kept))
        self.origins = list(compress(self.origins, kept))
        self.lines = array("i", compress(self.lines, kept))


def review_intake(options: ReadOptions) -> Intake:
    return Intake(Wanted(["text"], Review._fields[1:], options, CLUES))


def read_reviews(content: bytes, options: ReadOptions = AUTOMATIC) -> ReviewFile:
    intake = review_intake(options)
    return reviews_in(read_sheets(BytesIO(content), intake), intake)


def reviews_in(sheets: list[Sheet], intake: Intake) -> ReviewFile:
    layout = lay_out(sheets, intake.wanted)
    file = ReviewFile(
        assumptions=intake.encoding_notes() + layout.notes, source_columns=columns_of(sheets)
    )
    unusable: dict[int, tuple[str, str]] = {}
    digests: list[str] = []
    for mapper in layout.reviews:
        columns = _columns(mapper, layout, file.assumptions)
        file.addresses |= addresses_of(columns["venue_id"], columns.pop("address"))
        unusable |= {len(file) + row: why for row, why in _unusable(mapper, columns).items()}
        digests += _digests(mapper, columns)
        _append(file, mapper, columns)
    file.skip(unusable | _name_reviews(file, digests, unusable, layout))
    if not file.lines or len(file) < sum(row.outcome == REJECTED for row in file.skipped):
        rejects = [row for row in file.skipped if row.outcome == REJECTED]
        raise InputError(
            f"Most rows cannot be read. {min(rejects)}"
            if rejects
            else "The file has no review with text."
        )
    file.assumptions += _venue_notes(file) + _date_notes(file)
    return file


def _columns(mapper: Mapper, layout: Layout, notes: list[str]) -> Columns:
    columns = venue_columns(mapper, layout, notes)
    for name in ("review_id", "user_id", "stars", "date", "item"):
        columns[name] = labels_of(mapper, name, notes)
    if venue := mapper.wanted.options.venue.strip():
        columns["venue_name"] = with_typed_name(columns["venue_id"], columns["venue_name"], venue)
    columns["venue_id"], columns["venue_name"] = settled_venues(
        columns["venue_id"], columns["venue_name"]
    )
    written, texts = columns["stars"], mapper.cells("text")
    columns["stars"] = values.converted(written, values.stars_of)
    if unread := columns["stars"].count("") - written.count(""):
        example = next(a for a, b in zip(written, columns["stars"], strict=True) if a and not b)
        notes.append(
            f"Left out {counted(unread, 'rating')} with no number, such as '{example[:40]}'."
        )
    columns["text"] = [values.review_words(text) if "Google" in text else text for text in texts]
    if translated := sum(map(str.__ne__, texts, columns["text"])):
        notes.append(
            f"Of {counted(translated, 'review')} with a translation by Google, kept one version: "
            "the one more like English."
        )
    return columns


def _append(file: ReviewFile, mapper: Mapper, columns: Columns) -> None:
    sheet = mapper.sheet
    # The first sheet's lists are shared, so they are replaced and never changed.
    file.columns = {
        name: cells + columns[name] if cells else columns[name]
        for name, cells in file.columns.items()
    }
    options = mapper.wanted.options
    file.days += days_of(columns["date"], options.date_order, options.earlier_date_order)
    file.origins += sheet.origin_of_rows()
    file.lines += sheet.lines
    file.skipped += [
        Skipped(bad.origin, bad.line, REJECTED, bad.problem, text=bad.content)
        for bad in sheet.bad_rows
    ]
    file.mapping = {
        f: mapper.found[f] for f in Review._fields if mapper.found.get(f)
    } | file.mapping


def _unusable(mapper: Mapper, columns: Columns) -> dict[int, tuple[str, str]]:
    found = {row: (REJECTED, reason) for row, reason in not_reviews(mapper).items()}
    for name, cells in columns.items():
        limit = MAX_TEXT_LENGTH if name == "text" else MAX_LABEL_LENGTH
        if any(cells) and max(map(len, cells)) > limit:
            why = REJECTED, f"has a {name} longer than the limit of {limit:,} characters"
            found |= {row: why for row, cell in enumerate(cells) if len(cell) > limit}
    blank = compress(count(), map(not_, map(str.strip, columns["text"])))
    return found | dict.fromkeys(blank, (WITHOUT_TEXT, "has no text"))


def _digests(mapper: Mapper, columns: Columns) -> Iterable[str]:
    """For rows with no id, one made from the content, so that row order does not matter.

    Users keep scores and grades under these ids, so what goes into them never changes: in a file
    with a `text` column, the cells of the columns that bear a field's own name, as written.
    """
    ids = columns["review_id"]
    if all(ids):
        return [""] * len(ids)
    if spelled_as(mapper.found["text"]) == "text":
        sheet, blank = mapper.sheet, [""] * len(ids)
        own = {spelled_as(name): sheet.cells[name] for name in sheet.whole}
        columns = {f: values.trimmed(own[f]) if f in own else blank for f in Review._fields[1:]}
        columns["venue_id"], columns["venue_name"] = settled_venues(
            columns["venue_id"], columns["venue_name"]
        )
        columns |= {"text": mapper.cells("text"), "review_id": blank}
    rows = map("\0".join, zip(*(columns[name] for name in Review._fields), strict=True))
    return map(_digest, rows)


def _digest(row: str) -> str:
    digest = _HASH.copy()  # faster than making one
    digest.update(row.encode())
    return "r" + digest.hexdigest()


def _name_reviews(
    file: ReviewFile, digests: list[str], unusable: dict[int, tuple[str, str]], layout: Layout
) -> dict[int, tuple[str, str]]:
    """Give each row an id of its own. Returns the rows that only repeat one."""
    ids, columns = file.columns["review_id"], file.columns
    names = [given or digest for given, digest in zip(ids, digests, strict=True)]
    if len(set(names)) == len(names):
        for row in unusable:
            names[row] = ids[row]
        columns["review_id"] = names
        return {}
    columns["review_id"] = ids = list(ids)
    uses = Counter(names)
    first: dict[str, int] = {}
    alike: dict[tuple[str, ...], int] = {}
    copies: Counter[str] = Counter()
    repeats = {}
    for row, name in enumerate(names):
        if row in unusable:
            continue
        if uses[name] == 1:
            ids[row] = name
            continue
        venue, user = columns["venue_id"][row], columns["user_id"][row]
        if ids[row]:
            earlier = first.setdefault(name, row)
            if earlier != row:
                repeats[row] = _repeat(file, row, earlier)
            continue
        copies[name] += 1
        ids[row] = name if copies[name] == 1 else f"{name}-{copies[name]}"
        # Two people can both write "Great!". But pages overlap, and one person's row may repeat.
        earlier = alike.setdefault((name, venue, user, columns["date"][row]), row)
        if earlier != row and (
            file.origins[earlier] != file.origins[row]
            or (user and layout.cells_at(earlier) == layout.cells_at(row))
        ):
            repeats[row] = DUPLICATE, f"repeats {file.place(earlier)}"
    return repeats


def _repeat(file: ReviewFile, row: int, earlier: int) -> tuple[str, str]:
    def same(name: str) -> bool:
        return file.columns[name][row] == file.columns[name][earlier]

    if same("venue_id") and same("text"):
        return DUPLICATE, f"repeats {file.place(earlier)}"
    return REJECTED, (
        f"reuses the review_id '{file.columns['review_id'][row]}' of {file.place(earlier)} for a "
        "different review. Make the ids unique, or choose no review_id column"
    )


def _venue_notes(file: ReviewFile) -> list[str]:
    ids = file.columns["venue_id"]
    if ONLY_VENUE in ids and not file.mapping.keys() & {"venue_id", "venue_name"}:
        return ["No column names the venue, so all reviews count as one venue."]
    return [
        f"Put {counted(lost, 'review')} with no venue under '{key}'."
        for key in (NO_VENUE, ONLY_VENUE)
        if (lost := ids.count(key))
    ]


def _date_notes(file: ReviewFile) -> list[str]:
    if not (unread := list(filter(None, compress(file.columns["date"], map(not_, file.days))))):
        return []
    advice = " Choose the order of day and month." if is_ambiguous(unread[0]) else ""
    return [
        f"{counted(len(unread), 'date')} such as '{unread[0]}' named no day for certain, so date "
        f"filters leave those reviews out.{advice}"
    ]


class Venue(NamedTuple):
    venue_id: str
    name: str
    category: str


def venues_of(reviews: Iterable[Review]) -> list[Venue]:
    rows = Counter((one.venue_id, one.venue_name, one.category) for one in reviews)
    return [Venue(key, name or key, category) for key, name, category, _ in described_venues(rows)]


def described_venues(rows: Counter[tuple[str, str, str]]) -> list[tuple[str, str, str, int]]:
    """Id, name, category and size, in id order. Where rows disagree, the commonest wins."""
    described: dict[str, list[tuple[str, str, int]]] = {}
    for (venue_id, name, category), size in rows.items():
        described.setdefault(venue_id, []).append((name, category, size))

    def settled(ways: list[tuple[str, str, int]]) -> tuple[str, str, int]:
        names: dict[str, int] = {}
        categories: dict[str, int] = {}
        for name, category, size in sorted(ways):
            names[name] = names.get(name, 0) + size * bool(name)
            categories[category] = categories.get(category, 0) + size * bool(category)
        name, category = (max(one, key=one.__getitem__) for one in (names, categories))
        return name, category, sum(size for *_, size in ways)

    return [
        (key, *(ways[0] if len(ways := described[key]) == 1 else settled(ways)))
        for key in sorted(described)
    ]

"""Reviews as a few numbers each, so that a million can be compared without holding their texts."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from annotation.models import Review
from modeling.common.arrays import Ints, row_blocks
from modeling.common.batches import batched
from modeling.files.reviews import DERIVED_ID, ReviewFile
from modeling.files.values import review_words, stars_of

Marks = NDArray[Any]
Flags = NDArray[np.bool_]

UNREADABLE = -1  # a date that names no day, or stars on another scale. 0 is a blank cell
DERIVED, SHORT, TELLING = range(3)  # kinds of id. A short one may be only a row's number

_TELLING_ID = 9  # characters
_TELLING_TEXT = 60  # two people do not write so long a text alike by chance
_ROWS_A_FETCH = 5000
_ROWS_A_SORT = 200_000  # which takes 50 bytes a row
_CELLS = "text", "key", "user_key", "item", "stars", "date"
_MARK = [
    *(("text", "i8"), ("key", "i8"), ("user", "i4"), ("item", "i4"), ("day", "i4")),
    *(("venue", "i4"), ("stars", "i1"), ("id_kind", "i1"), ("long", "?")),
]
_STORED_MARK = [*_MARK, ("pk", "i8"), ("source", "i4"), ("current", "?")]
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _words(text: str) -> str:
    """Without what two exports of one review may differ in."""
    marked = "<" in text or "&" in text or "Google" in text
    return " ".join((review_words(text) if marked else text).split())


def _hashes(cells: Sequence[str]) -> Ints:
    return np.fromiter(map(hash, cells), np.int64, len(cells))  # "" gives 0


def has_first_row_number(marks: Marks) -> bool:
    return bool(np.isin(marks["key"], _hashes(["0", "1"])).any())


def _tenths(stars: str) -> int:
    if not (number := stars_of(stars)):
        return 0
    return round(10 * float(number)) if float(number) <= 5 else UNREADABLE


def _fill(marks: Marks, *cells: Sequence[Any]) -> None:
    texts, keys, users, items, stars, dates, days = cells
    words = list(map(_words, texts))
    marks["text"], marks["key"] = _hashes(words), _hashes(keys)
    marks["user"], marks["item"] = _hashes(users), _hashes(items)
    marks["long"] = np.fromiter(map(len, words), np.int64) >= _TELLING_TEXT
    marks["id_kind"] = np.where(np.fromiter(map(len, keys), np.int64) < _TELLING_ID, SHORT, TELLING)
    marks["id_kind"][np.fromiter(map(bool, map(DERIVED_ID.fullmatch, keys)), bool)] = DERIVED
    tenths = {cell: _tenths(cell) for cell in set(stars)}
    marks["stars"] = list(map(tenths.__getitem__, stars))
    numbers = {day: date.fromisoformat(day).toordinal() if day else 0 for day in set(days)}
    marks["day"] = list(map(numbers.__getitem__, days))
    marks["day"][(marks["day"] == 0) & np.fromiter(map(bool, dates), bool)] = UNREADABLE


def file_marks(parsed: ReviewFile) -> Marks:
    """Their venues are left for the caller to number."""
    marks = np.zeros(len(parsed), _MARK)
    names = "text", "review_id", "user_id", "item", "stars", "date"
    for rows in row_blocks(len(parsed)):
        _fill(marks[rows], *(parsed.columns[name][rows] for name in names), parsed.days[rows])
    return marks


def _stored_batches(reviews: QuerySet[Review], published: Sequence[int]) -> Iterator[Marks]:
    day = Cast("day", TextField())  # much faster than making a date of each
    rows = reviews.values_list("pk", "source", "venue", "ended_by", *_CELLS, day)
    for some in batched(rows.iterator(_ROWS_A_FETCH), _ROWS_A_FETCH):
        marks = np.zeros(len(some), _STORED_MARK)
        marks["pk"], marks["source"], marks["venue"], ended_by, *cells = zip(*some, strict=True)
        marks["current"] = ~np.isin([one or 0 for one in ended_by], published)
        _fill(marks, *cells)
        yield marks


def stored_marks(
    reviews: QuerySet[Review], published: Sequence[int], like: Marks | None = None
) -> Marks:
    """With `like`, only of the reviews that share a text or an id with one of those."""
    wanted = {} if like is None else {name: np.sort(like[name]) for name in ("text", "key")}
    found = bytearray()  # grows in place, where joining the batches would hold them all twice
    for marks in _stored_batches(reviews, published):
        if wanted:
            shares = [_are_among(some, marks[name]) for name, some in wanted.items()]
            marks = marks[np.logical_or(*shares)]
        found += marks.tobytes()
    return np.frombuffer(found, _STORED_MARK)


def _are_among(ascending: Ints, wanted: Ints) -> Flags:
    return np.asarray(ascending.take(np.searchsorted(ascending, wanted), mode="clip") == wanted)


def pair_up(
    new: Marks, old: Marks, fields: Sequence[str], rows: Flags, olds: Flags
) -> tuple[Ints, Ints]:
    """Of the flagged reviews that agree in these fields, first with first, second with second."""
    if not rows.any() or not olds.any():
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    count = min(int(max(rows.sum(), olds.sum())) // _ROWS_A_SORT + 1, 255)
    hashed = "text" if "text" in fields else "key"
    new_parts, old_parts = (marks[hashed].astype(np.uint8) % count for marks in (new, old))
    pairs = [
        _pairs(new, old, fields, rows & (new_parts == part), olds & (old_parts == part))
        for part in range(count)
    ]
    return np.concatenate([one for one, _ in pairs]), np.concatenate([one for _, one in pairs])


def _pairs(
    new: Marks, old: Marks, fields: Sequence[str], rows: Flags, olds: Flags
) -> tuple[Ints, Ints]:
    (new_places, new_keys), (old_places, old_keys) = (
        _sorted_keys(marks, fields, flags) for marks, flags in ((new, rows), (old, olds))
    )
    partners = np.searchsorted(old_keys, new_keys)
    partners += np.arange(len(new_keys))
    partners -= np.searchsorted(new_keys, new_keys)
    paired = partners < np.searchsorted(old_keys, new_keys, side="right")
    return new_places[paired], old_places[partners[paired]]


def _sorted_keys(marks: Marks, fields: Sequence[str], flags: Flags) -> tuple[Ints, Ints]:
    keys = np.zeros(np.count_nonzero(flags), np.uint64)
    for name in fields:
        keys += marks[name][flags].astype(np.uint64)
        keys *= _MIXER
    signed = keys.view(np.int64)
    order = np.argsort(signed, kind="stable")
    return np.flatnonzero(flags)[order].astype(np.int32), signed[order]

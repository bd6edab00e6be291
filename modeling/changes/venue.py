"""One venue's reviews as arrays, and a period of them with the past that it is compared with."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from modeling.changes.records import STATEMENT, Statements
from modeling.changes.results import Quote
from modeling.common.arrays import Floats, Ints, offsets_of, rows_of

Mask = NDArray[np.bool_]
_EPOCH, _NO_DAY = date(1970, 1, 1).toordinal(), np.iinfo(np.int64).min


class ReadReview(NamedTuple):
    id: int
    text: str
    record: bytes
    day: date | None = None
    stars: float | None = None


class Venue:
    """Its arrays and masks have an entry for each review, in the order given."""

    def __init__(self, reviews: Iterable[ReadReview]) -> None:
        self.reviews = list(reviews)
        self.ids: Ints = np.array([one.id for one in self.reviews], np.int64)
        self.stars: Floats = np.array([one.stars for one in self.reviews], np.float64)
        days = [one.day.toordinal() - _EPOCH if one.day else _NO_DAY for one in self.reviews]
        self.days = np.array(days, np.int64).view("datetime64[D]")
        records = [one.record for one in self.reviews]
        self.statements: Statements = np.frombuffer(b"".join(records), STATEMENT)
        sizes = np.array(list(map(len, records)), np.int64) // STATEMENT.itemsize
        self.is_read: Mask = sizes > 0
        self.offsets = offsets_of(sizes)  # of each review's statements
        self.review_of = rows_of(self.offsets)  # the place of each statement's review

    def __len__(self) -> int:
        return len(self.reviews)

    def quote(self, statement: int) -> Quote:
        review, row = self.reviews[self.review_of[statement]], self.statements[statement]
        start, end = int(row["start"]), int(row["end"])
        return Quote(review.id, start, end, review.text[start:end])

    def statements_of(self, reviews: Ints) -> Ints:
        sizes = np.diff(self.offsets)[reviews]
        return np.arange(sizes.sum()) + (self.offsets[reviews] - offsets_of(sizes)[:-1]).repeat(
            sizes
        )

    @cached_property
    def _lots(self) -> Ints:
        return np.argsort([crc32(one.record) for one in self.reviews], kind="stable")

    def in_lots(self, reviews: Mask) -> Ints:
        """Their places, in an order that owes nothing to their dates or to the order given."""
        return self._lots[reviews[self._lots]]

    def best_of_each(self, statements: Ints, merit: Floats) -> Ints:
        """Of these statements, each review's best, from the best down."""
        ordered = statements[np.argsort(-merit, kind="stable")]
        return ordered[np.sort(np.unique(self.review_of[ordered], return_index=True)[1])]

    def having(self, statements: Mask | Ints) -> Mask:
        """The reviews that have one of these."""
        return np.bincount(self.review_of[statements], minlength=len(self)) > 0


@dataclass(frozen=True)
class Period:
    """Masks over a venue's reviews. A later review, or one with no date, is in neither."""

    now: Mask
    before: Mask

    @classmethod
    def between(cls, venue: Venue, since: date, until: date | None = None) -> "Period":
        """Both days are included."""
        first, last = np.datetime64(since, "D"), np.datetime64(until or date.max, "D")
        return cls((venue.days >= first) & (venue.days <= last), venue.days < first)

    @classmethod
    def of(cls, venue: Venue, ids: Collection[int]) -> "Period":
        """These reviews, such as those of the latest file, against all the others."""
        now = np.isin(venue.ids, list(ids))
        return cls(now, ~now)

    def among(self, reviews: Mask) -> "Period":
        return Period(self.now & reviews, self.before & reviews)

    def with_latest(self, venue: Venue, most: int) -> "Period":
        """With no more than this many earlier reviews. Lots settle equal or unknown days."""
        if self.before.sum() <= most:
            return self
        earlier = venue.in_lots(self.before)
        by_day = earlier[venue.days[earlier].view(np.int64).argsort(kind="stable")]
        before = np.zeros(len(venue), bool)
        before[by_day[::-1][:most]] = True
        return Period(self.now, before)

"""What an item scheme is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints
from modeling.common.progress import Progress, ignore_progress
from modeling.common.settings import ItemSettings
from modeling.files.reviews import Review
from modeling.reader.reading import Reader
from modeling.schemes.base import Named
from modeling.text.language import ENGLISH, language_shares


@dataclass(frozen=True)
class Mentions:
    """One entry for each mention, by review and then by place in its text.

    A review that is of an item, by its `item` column, has at least one mention of it. If its text
    neither names the item nor says "this place", that mention is empty: start and end are 0.
    """

    review: Ints  # places in VenueItems.reviews
    item: Ints  # places in VenueItems.items
    start: Ints  # review.text[start:end] is the wording
    end: Ints
    leaning: Floats  # from -1, surely against, to 1. NaN if it was not read, or passes no verdict
    outright: NDArray[np.bool_]  # the wording is all or most of the name, so it can be quoted


@dataclass(frozen=True)
class VenueItems:
    venue_id: str
    reviews: list[Review]  # in an order that does not depend on the file's
    items: list[str]  # sorted, as the menu or the `item` column writes them
    subject: Ints  # for each review, the item that it is of, or -1
    mentions: Mentions

    @cached_property
    def language(self) -> str:
        """The commonest."""
        return next(iter(language_shares([review.text for review in self.reviews])), ENGLISH)

    @property
    def mention_counts(self) -> Ints:
        return np.bincount(self.mentions.item, minlength=len(self.items))

    def named_items(self) -> list[list[tuple[int, tuple[int, int]]]]:
        """For each review, the item and span of each mention. Empty mentions are left out."""
        found = self.mentions
        named: list[list[tuple[int, tuple[int, int]]]] = [[] for _ in self.reviews]
        table = np.column_stack((found.review, found.item, found.start, found.end))
        for review, item, start, end in table[found.end > found.start].tolist():
            named[review].append((item, (start, end)))
        return named


@dataclass(frozen=True)
class ItemContext:
    venues: list[VenueItems]  # in id order; each has at least one item
    settings: ItemSettings
    on_progress: Progress = ignore_progress
    reader: Reader = field(default_factory=Reader)

    def seed_of(self, venue: VenueItems) -> tuple[int, int]:
        """By id, so that a venue's result does not depend on which others are in the file."""
        return self.settings.seed, crc32(venue.venue_id.encode())


@dataclass(frozen=True)
class Quote:
    """review.text[start:end], in which someone speaks of an item."""

    review: int
    start: int
    end: int
    favourable: bool


@dataclass(frozen=True)
class ItemScores:
    """One entry for each of a venue's items. Those of items with no mention are ignored."""

    score: Floats  # higher is better. NaN where an outside ranker gives none
    low: Floats | None = None  # a 95% interval
    high: Floats | None = None
    quotes: list[list[Quote]] | None = None  # a few for and against, clearest first


@dataclass(frozen=True)
class ItemScheme(Named):
    score: Callable[[ItemContext], list[ItemScores]]  # one for each of the context's venues

"""A venue's reviews, as the passages that speak of each item."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modeling.items.base import VenueItems
from modeling.items.opinion.clauses import Clause, Span, clauses_about, masked

_BATCH_CHARACTERS = 500_000


class Passage(NamedTuple):
    review: int
    item: int
    clause: Clause


class Passages:
    def __init__(self, venue: VenueItems) -> None:
        self.venue = venue
        mentions = venue.mentions
        self._named: list[list[tuple[int, Span]]] = [[] for _ in venue.reviews]
        table = np.column_stack((mentions.review, mentions.item, mentions.start, mentions.end))
        for review, item, start, end in table[mentions.end > mentions.start].tolist():
            self._named[review].append((item, (start, end)))

    def batches(self) -> Iterator[range]:
        """Runs of reviews with little enough text to hold as arrays."""
        first = characters = 0
        for stop, review in enumerate(self.venue.reviews, start=1):
            characters += len(review.text)
            if characters >= _BATCH_CHARACTERS or stop == len(self.venue.reviews):
                yield range(first, stop)
                first, characters = stop, 0

    def names_in(self, review: int) -> list[Span]:
        return [span for _, span in self._named[review]]

    def other_names_in(self, review: int) -> list[Span]:
        """Those of items that the review is not of."""
        return [span for item, span in self._named[review] if item != self.venue.subject[review]]

    def whole(self, review: int) -> str:
        return masked(self.venue.reviews[review].text, self.names_in(review))

    def in_passing(self, review: int) -> list[Passage]:
        """A clause for each mention of an item that the review is not of."""
        if not self.other_names_in(review):
            return []
        clauses = clauses_about(self.venue.reviews[review].text, self.names_in(review))
        return [
            Passage(review, item, clause)
            for (item, _), clause in zip(self._named[review], clauses, strict=True)
            if item != self.venue.subject[review]
        ]

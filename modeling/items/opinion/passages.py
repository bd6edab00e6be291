"""A venue's reviews, as the passages that speak of each item."""

from collections.abc import Iterator
from typing import NamedTuple

from modeling.batches import text_batches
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
        self._named = venue.named_items()

    def batches(self) -> Iterator[range]:
        return text_batches([review.text for review in self.venue.reviews], _BATCH_CHARACTERS)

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

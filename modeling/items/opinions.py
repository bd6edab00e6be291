"""A row for each opinion in some reviews, with the menu line that it is about."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from modeling.common.phrasing import counted
from modeling.common.progress import Progress
from modeling.files.items import Menus
from modeling.files.reviews import Review
from modeling.items.linking import menu_items, venue_words
from modeling.items.mentions import Linker, Read
from modeling.reader.opinions import Opinion
from modeling.reader.reading import Reader
from modeling.text.sentences import sentence_spans


class OpinionRow(NamedTuple):
    venue_id: str
    review_id: str
    start: int  # text[start:end] is the target
    end: int
    target: str
    item: str
    aspect: str
    polarity: str
    confidence: float  # the chance of that polarity
    sentence: str


OPINION_COLUMNS = OpinionRow._fields


class OpinionRows:
    """Iterating reads the reviews: by venue, and then in their own order."""

    def __init__(
        self, reviews: Sequence[Review], menus: Menus, reader: Reader, on_progress: Progress
    ) -> None:
        self._reviews = sorted(reviews, key=attrgetter("venue_id"))
        self._menus, self._reader, self._on_progress = menus, reader, on_progress
        self.count = self.unread = 0  # of opinions and of reviews, so far

    def __iter__(self) -> Iterator[OpinionRow]:
        self.count = self.unread = 0
        read = self._reader.opinions([review.text for review in self._reviews], self._on_progress)
        for venue_id, group in groupby(self._reviews, attrgetter("venue_id")):
            own = list(group)
            items = sorted(set(menu_items(self._menus.get(venue_id, ())).values()))
            linker = Linker(items, venue_words(own)) if items else None
            for review, opinions in zip(own, read, strict=False):
                if opinions is None:
                    self.unread += 1
                    continue
                rows = _rows(review, _linked(review.text, Read(opinions), linker, items))
                self.count += len(rows)
                yield from rows

    @property
    def summary(self) -> str:
        read = counted(len(self._reviews) - self.unread, "review")
        return f"Found {counted(self.count, 'opinion')} in {read}." + (
            f" Unread, for their language: {self.unread:,}." if self.unread else ""
        )


def _linked(
    text: str, read: Read, linker: Linker | None, items: list[str]
) -> list[tuple[Opinion, str]]:
    """A mention takes the place of the targets that it touches, and of their words if it can."""
    matches = [(match, read) for match in linker.matches(text)] if linker else []
    mentions = list(linker.mentions(text, matches)) if linker else []
    found, replaced, reach = [], set(), 0
    for place, (start, end, item, opinion, _) in enumerate(mentions, start=1):
        if opinion:
            if targets := read.targets_on(start, end):
                following = mentions[place].start if place < len(mentions) else len(text)
                start = min(start, targets[0].start) if targets[0].start >= reach else start
                end = max(end, targets[-1].end) if targets[-1].end <= following else end
            replaced.update(targets)
            found.append((opinion._replace(start=start, end=end), items[item]))
            reach = end
    return sorted(found + [(target, "") for target in read.targets if target not in replaced])


def _rows(review: Review, opinions: list[tuple[Opinion, str]]) -> list[OpinionRow]:
    text, rows = review.text, []
    sentences = sentence_spans(text) if opinions else []
    for (start, end, aspect, polarity, chances, *_), item in opinions:
        sentence = sentences[max(bisect_right(sentences, start, key=itemgetter(0)) - 1, 0)]
        rows.append(
            OpinionRow(
                *(review.venue_id, review.review_id, start, end, text[start:end], item),
                *(aspect, polarity, round(max(chances), 2), text[slice(*sentence)]),
            )
        )
    return rows

"""Which of the matcher's wordings are mentions. The reader says where a name begins and ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import fsum, nan
from operator import attrgetter
from typing import NamedTuple

from modeling.items.matching import Match, Matcher
from modeling.items.names import JOINERS, SERVINGS, VERSIONS, Words, keys_of
from modeling.reader.opinions import Opinion, Opinions
from modeling.text.words import ENGLISH_STOP_WORDS

# The reader's chance that words are a particular dish, from which part of a name is a mention.
_NAMED = 0.5
_MOST_OF_A_NAME = 0.6
_LONG_WORD = 7


class Mention(NamedTuple):
    start: int
    end: int
    item: int
    opinion: Opinion | None  # None if its passage was not read closely


def leaning_of(opinion: Opinion) -> float:
    """From -1, surely against, to 1. NaN for "we ordered the naan"."""
    against, _, in_favour = opinion.chances
    return nan if opinion.polarity == "neutral" else in_favour - against


class Read:
    """What the reader made of the part of a text that begins at `offset`."""

    def __init__(self, opinions: Opinions, offset: int = 0) -> None:
        self._opinions, self._offset = opinions, offset
        self.targets = list(map(self._moved, opinions))

    def _moved(self, opinion: Opinion) -> Opinion:
        if not self._offset:
            return opinion
        return opinion._replace(start=opinion.start + self._offset, end=opinion.end + self._offset)

    def about(self, start: int, end: int) -> Opinion | None:
        opinion = self._opinions.about(start - self._offset, end - self._offset)
        return opinion and self._moved(opinion)

    def targets_on(self, start: int, end: int) -> list[Opinion]:
        first = bisect_right(self.targets, start, key=attrgetter("end"))
        return self.targets[first : bisect_left(self.targets, end, key=attrgetter("start"))]


class Linker:
    def __init__(self, items: Sequence[str], venue_words: frozenset[str]) -> None:
        self._matcher, self._venue_words = Matcher(items), venue_words
        self._names = self._matcher.names
        self._says_enough = cache(self._is_telling)
        self._likeliest: dict[tuple[Words, frozenset[int]], int | None] = {}

    def matches(self, text: str) -> list[Match]:
        return [match for match in self._matcher.matches(text) if self._says_enough(match.words)]

    def _is_telling(self, words: Words) -> bool:
        if self._matcher.is_whole(words):
            return True
        telling = set(words) - self._venue_words - ENGLISH_STOP_WORDS - SERVINGS
        return len("".join(word for word in telling if not word.isdigit())) > 1

    def mentions(
        self, text: str, matches: Sequence[tuple[Match, Read | None]], subject: int = -1
    ) -> Iterator[Mention]:
        """`subject` is the item that the text is a review of."""
        named: set[int] = set()
        for match, read in matches:
            opinion = read.about(match.start, match.end) if read else None
            if read and opinion and subject not in match.items:
                item = self._item_read(text, match, read, opinion, named)
            else:
                item = self._item_unread(match, subject)
            if item is not None:
                named.add(item)
                yield Mention(match.start, match.end, item, opinion)

    def _item_unread(self, match: Match, subject: int) -> int | None:
        """The second paper's rule: a name's last word, after others of its words."""
        item = subject if subject in match.items else self._item_of(match)
        if item is None or not (match.exact or len(match.words) > 1):
            return None
        name = self._names[item]
        ends_alike = match.words[-1] == name.words[-1]
        enough = (len(match.words) > 1 and ends_alike) or name.title <= set(match.words)
        return (
            item if enough or (item == subject and (ends_alike or len(match.words) > 1)) else None
        )

    def _item_read(
        self, text: str, match: Match, read: Read, opinion: Opinion, named: set[int]
    ) -> int | None:
        words, item = frozenset(match.words), self._item_of(match)
        targets = read.targets_on(match.start, match.end)
        is_named = bool(targets) and opinion.named >= _NAMED
        first, last = (targets[0].start, targets[-1].end) if targets else match[:2]
        around = keys_of(f"{text[first : match.start]} {text[match.end : last]}")
        others = len(set(around) - JOINERS - SERVINGS)

        if item is not None and self._matcher.is_whole(match.words):
            return item if len(words) > 1 or is_named or (match.exact and not others) else None
        if item is None or self._is_a_kind(match, item):
            earlier = [i for i in named & match.items if self._names[i].noun in words]
            return earlier[0] if len(earlier) == 1 and is_named and not others else None
        name = self._names[item]
        share = self._weight(words & name.title) / self._weight(name.title)
        if others:
            return item if is_named and share > _MOST_OF_A_NAME and others <= len(words) else None
        if not is_named:
            sure = len(words) > 1 or (bool(targets) and match.exact)
            return item if sure and (name.noun in words or words == name.gloss) else None
        telling = share >= 0.5 and len("".join(words)) >= _LONG_WORD
        return (
            item
            if name.noun in words or words == name.gloss or share > _MOST_OF_A_NAME or telling
            else None
        )

    def _is_a_kind(self, match: Match, item: int) -> bool:
        """ "The salad", where there are several."""
        if len(match.words) > 1:
            return False
        titles = {self._names[other].title for other in match.items}
        rivals = sum(match.words[0] in title and VERSIONS.isdisjoint(title) for title in titles)
        return rivals > (2 if len(self._names[item].title) == 1 else 1)

    def _weight(self, words: Iterable[str]) -> float:
        """A word that many of the names have, such as "pizza", says little of any."""
        return fsum(1 / len(self._matcher.holders[word]) for word in words)

    def _item_of(self, match: Match) -> int | None:
        key = match.words, match.items
        if key not in self._likeliest:
            self._likeliest[key] = self._plainest(frozenset(match.words), match.items)
        return self._likeliest[key]

    def _plainest(self, words: frozenset[str], items: frozenset[int]) -> int | None:
        """The one item that these words fit best. A dish's versions are no rivals to it."""
        names = {item: self._names[item] for item in items}
        for fits in (
            lambda name: words.issuperset(name.words),
            lambda name: not words.isdisjoint(name.title),
            lambda name: VERSIONS.isdisjoint(name.title - words),
            lambda name: name.title <= words,
            lambda name: name.noun in words,
        ):
            names = {item: name for item, name in names.items() if fits(name)} or names
        item = min(names, key=lambda item: (len(names[item].words), item))
        return item if all(names[item].title <= name.title for name in names.values()) else None

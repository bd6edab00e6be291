"""Which of the matcher's wordings are mentions. The reader says where a name begins and ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import fsum, nan
from operator import attrgetter
from typing import NamedTuple

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.items.matching import Match, Matcher
from modeling.items.names import JOINERS, SERVINGS, VERSIONS, Words, keys_of
from modeling.reader.opinions import Opinion, Opinions

_NAMED = 0.3  # the reader's chance that a target is a particular dish, drink or product
_A_TARGET = 0.3
_MUCH_OF_A_NAME, _MOST_OF_A_NAME = 0.4, 0.6
_MOST_WORDS_FOR_ONE = 5  # one word does not stand for a longer name
_LONG_WORD = 7  # "gnocchi" is likelier a dish than "beef" is


class Mention(NamedTuple):
    start: int
    end: int
    item: int
    opinion: Opinion | None = None  # if its passage was read closely
    outright: bool = False  # the wording is all or most of the name


def leaning_of(opinion: Opinion) -> float:
    """From -1 to 1. NaN for "we ordered the naan", or "they roll their eyes"."""
    against, _, in_favour = opinion.chances
    judged = opinion.polarity != "neutral" and opinion.sure >= _A_TARGET
    return in_favour - against if judged else nan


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


class _Fit(NamedTuple):
    """What some words of the menu say, whatever surrounds them."""

    item: int | None  # that they fit best, if one does
    whole: bool = False  # they are its whole name
    enough: bool = False  # as the whole of a target, they are that item
    plenty: bool = False  # even as part of a target


class Linker:
    def __init__(self, items: Sequence[str], venue_words: frozenset[str]) -> None:
        self._matcher, self._names = (matcher := Matcher(items)), matcher.names
        self._idle_words = venue_words | ENGLISH_STOP_WORDS | SERVINGS
        self._is_telling, self._fit = cache(self._tells), cache(self._fit_of)

    def matches(self, text: str) -> list[Match]:
        return [match for match in self._matcher.matches(text) if self._is_telling(match.words)]

    def _tells(self, words: Words) -> bool:
        telling = "".join(word for word in set(words) - self._idle_words if not word.isdigit())
        return len(telling) > 1 or self._matcher.is_whole(words)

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
                fit = self._fit(match.words, match.items)
                outright = fit.plenty or self._names[item].title == set(match.words)
                yield Mention(match.start, match.end, item, opinion, outright and item == fit.item)

    def _item_unread(self, match: Match, subject: int) -> int | None:
        """The second paper's rule: a name's last word, after others of its words."""
        fit, several = self._fit(match.words, match.items), len(match.words) > 1
        item = subject if subject in match.items else fit.item
        if item is None or not (match.exact or several):
            return None
        ends_alike = match.words[-1] == self._names[item].words[-1]
        if item == subject:
            return item if ends_alike or several else None
        return item if fit.whole or (ends_alike and several) else None

    def _item_read(
        self, text: str, match: Match, read: Read, opinion: Opinion, named: set[int]
    ) -> int | None:
        fit, targets = self._fit(match.words, match.items), read.targets_on(match.start, match.end)
        first, last = (targets[0].start, targets[-1].end) if targets else match[:2]
        around = keys_of(f"{text[first : match.start]} {text[match.end : last]}")
        alone = (JOINERS | SERVINGS).issuperset(around)
        plain = match.exact and alone and match.words[0] not in self._idle_words
        if fit.whole and (len(match.words) > 1 or plain):
            return fit.item
        if not targets or opinion.named < _NAMED:
            return None
        if fit.plenty or (fit.enough and alone):
            return fit.item
        # "The biryani" is the one that the review has named.
        earlier = [item for item in named & match.items if self._names[item].noun in match.words]
        return earlier[0] if len(earlier) == 1 and alone else None

    def _fit_of(self, wording: Words, items: frozenset[int]) -> _Fit:
        words = frozenset(wording)
        item = self._plainest(words, items)
        if item is None or self._matcher.is_whole(wording):
            return _Fit(item, *[item is not None] * 3)
        name = self._names[item]
        share = self._weight(words & name.title) / self._weight(name.title)
        much, most, is_noun = share >= _MUCH_OF_A_NAME, share > _MOST_OF_A_NAME, name.noun in words
        if len(words) > 1:
            return _Fit(item, enough=much or is_noun or words == name.gloss, plenty=most)
        # "The salad" is none of several, but "the pizza" is a slice rather than the dough.
        titles = {self._names[other].title for other in items}
        kinds = sum(words <= title and VERSIONS.isdisjoint(title) for title in titles)
        only = kinds <= (2 if name.title == words else 1) and len(name.title) <= _MOST_WORDS_FOR_ONE
        signs = much + is_noun + (len(wording[0]) >= _LONG_WORD)
        return _Fit(item, enough=only and (most or signs >= 2 or words == name.gloss))

    def _weight(self, words: Iterable[str]) -> float:
        """A word that many of the names have, such as "pizza", says little of any."""
        return fsum(1 / len(self._matcher.holders[word]) for word in words)

    def _plainest(self, words: frozenset[str], items: frozenset[int]) -> int | None:
        """The one item that these words fit best. A dish's versions are no rivals to it."""
        names = {item: self._names[item] for item in items}
        for fits in (
            lambda name: words.issuperset(name.words),
            lambda name: not words.isdisjoint(name.title),
            lambda name: VERSIONS.isdisjoint(name.title - words),
            lambda name: name.title <= words,
            lambda name: name.noun in words,
            lambda name: not name.joined or len(words) == 1,
        ):
            names = {item: name for item, name in names.items() if fits(name)} or names
        item = min(names, key=lambda item: (len(names[item].words), item))
        return item if all(names[item].title <= name.title for name in names.values()) else None

"""Every wording that may stand for one of a venue's items, worked out before any text is read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import regex

from modeling.items import lexicon
from modeling.items.names import display_name, keys_of

Words = tuple[str, ...]

LONGEST_ALIAS = 16
_MOST_WORDS_TO_COMBINE = 7
_DESCRIPTION_STARTS = regex.compile(r"[(\[:]| [-–—|] ")
_OPTIONAL = lexicon.DESCRIPTIONS | lexicon.SERVINGS
_UNSPECIFIC = _OPTIONAL | lexicon.CUISINES | lexicon.FUNCTION_WORDS
_SHORTEST_MISSPELT = 6


class Alias(NamedTuple):
    candidates: frozenset[int]  # the items that it could be
    item: int | None  # the one that it is, if that is clear without context
    whole: bool  # it is a full name


class _Name(NamedTuple):
    words: Words
    head: Words  # before any "with ..." or bracket
    core: frozenset[str]  # the head without the words that diners leave out


def name_words(line: str) -> Words:
    """Lines with the same words are the same item."""
    name = display_name(line)
    keys = keys_of(name)
    return tuple(key for key in keys if key not in lexicon.JOINERS) or tuple(keys) or (name,)


class Aliases:
    def __init__(self, items: Sequence[str], venue_words: frozenset[str]) -> None:
        self._names = [_parse(item) for item in items]
        self._venue_words = venue_words
        self._whole = {name.words[:LONGEST_ALIAS]: i for i, name in enumerate(self._names)}
        self._holders: dict[frozenset[str], set[int]] = defaultdict(set)
        for item, name in enumerate(self._names):
            for part in _parts(name):
                self._holders[frozenset(part)].add(item)
        self._shortened: dict[frozenset[str], Alias | None] = {}
        self.words = frozenset(word for name in self._names for word in name.words)
        self._near: dict[str, set[str]] = defaultdict(set)
        for word in self.words:
            for variant in _with_a_letter_less(word):
                self._near[variant].add(word)

    def find(self, words: Words) -> Alias | None:
        if (item := self._whole.get(words)) is not None:
            return Alias(frozenset([item]), item, whole=True)
        part = frozenset(words)
        if part not in self._holders or len(part) < len(words):
            return None
        if part not in self._shortened:
            self._shortened[part] = self._resolve(part)
        return self._shortened[part]

    def menu_word(self, key: str) -> str:
        """The word of a name that this one is, or misspells. Blank if there is none."""
        if key in self.words:
            return key
        return ""

    def _resolve(self, part: frozenset[str]) -> Alias | None:
        if all(word in _UNSPECIFIC or word.isdigit() for word in part) or part <= self._venue_words:
            return None
        holders = frozenset(
            i for i in self._holders[part] if not part.isdisjoint(self._names[i].head)
        )
        if not holders:
            return None
        same_core = [i for i in holders if self._names[i].core <= part]
        plainest = self._plainest(same_core or list(holders))
        if plainest is not None and not self._is_enough(part, self._names[plainest]):
            plainest = None
        return Alias(holders, plainest, whole=False)

    def _plainest(self, items: list[int]) -> int | None:
        """The item of which all the others are variants, such as a gluten-free one."""
        words = {item: set(self._names[item].words) for item in items}
        shortest = min(words, key=lambda item: len(words[item]))
        others = (words[item] for item in items if item != shortest)
        return shortest if all(words[shortest] < other for other in others) else None

    def _is_enough(self, part: frozenset[str], name: _Name) -> bool:
        if len(part) > 1:
            return True
        (word,) = part
        return len(word) > 2 and word not in lexicon.STAPLES and word not in lexicon.PLACES


def _parse(line: str) -> _Name:
    words = name_words(line)
    head: list[str] = []
    for key in keys_of(_DESCRIPTION_STARTS.split(display_name(line))[0]):
        if key in lexicon.PREPOSITIONS and set(head) - _OPTIONAL:
            break
        if key not in lexicon.JOINERS:
            head.append(key)
    core = frozenset(key for key in head if key not in _OPTIONAL and not key.isdigit())
    return _Name(words, tuple(head) or words, core or frozenset(words))


def _parts(name: _Name) -> Iterator[Words]:
    words = name.words[:LONGEST_ALIAS]
    leading = words[:_MOST_WORDS_TO_COMBINE]
    for size in range(1, len(words) + 1):
        yield from combinations(leading, size)
        yield from (words[start : start + size] for start in range(len(words) - size + 1))


def _with_a_letter_less(word: str) -> list[str]:
    return [word, *(word[:place] + word[place + 1 :] for place in range(1, len(word)))]

"""Every wording that may stand for one of a venue's items, so that matching is a look-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

import regex

from modeling.items import lexicon
from modeling.items.names import Words, display_name, keys_of
from modeling.items.spelling import Speller

LONGEST_ALIAS = 16
_MOST_WORDS_TO_COMBINE = 7
_DESCRIPTION_STARTS = regex.compile(r"[(\[:]| [-–—|] ")
_LISTS = regex.compile(r"[&+,(/]")
_OPTIONAL = lexicon.DESCRIPTIONS | lexicon.SERVINGS
_UNSPECIFIC = _OPTIONAL | lexicon.CUISINES | lexicon.FUNCTION_WORDS
_GENERIC = lexicon.STAPLES | lexicon.PLACES


class Strength(IntEnum):
    VAGUE = 0  # "chicken": counts only if the review has already said which
    WEAK = 1  # "Boston" for Boston Pizza: counts only as in "the Boston was good"
    CLEAR = 2  # "tikka masala"
    WHOLE = 3


class Alias(NamedTuple):
    candidates: frozenset[int]  # the items that it could be
    item: int | None  # the one that it is, unless it is ambiguous
    strength: Strength


class Name(NamedTuple):
    words: Words
    head: Words  # before any "with ..." or bracket
    noun: str  # what it is: "cake" in "crab cake with slaw"
    essential: frozenset[str]  # without the words that diners leave out
    joined: bool  # it has "and", "with", a comma or the like


def name_words(line: str) -> Words:
    """Lines with the same words are the same item."""
    name = display_name(line)
    keys = keys_of(name)
    return tuple(key for key in keys if key not in lexicon.JOINERS) or tuple(keys) or (name,)


class Aliases:
    def __init__(self, items: Sequence[str], venue_words: frozenset[str]) -> None:
        self.names = [_parse(item, venue_words) for item in items]
        self.speller = Speller([name.words for name in self.names])
        self._venue_words = venue_words
        self._holders: dict[frozenset[str], set[int]] = defaultdict(set)
        self._found: dict[Words, Alias | None] = {}
        for item, name in enumerate(self.names):
            self._found[name.words] = Alias(frozenset([item]), item, Strength.WHOLE)
            for part in _parts(name.words):
                self._holders[frozenset(part)].add(item)

    def find(self, words: Words) -> Alias | None:
        if words not in self._found:
            part = frozenset(words)
            if part not in self._holders or len(part) < len(words):
                return None
            if words[0] in lexicon.FUNCTION_WORDS or words[-1] in lexicon.FUNCTION_WORDS:
                return None
            self._found[words] = self._resolve(part)
        return self._found[words]

    def _resolve(self, part: frozenset[str]) -> Alias | None:
        names = {
            item: self.names[item]
            for item in self._holders[part]
            if not part.isdisjoint(self.names[item].head)
        }
        telling = {word for word in part - _UNSPECIFIC if not word.isdigit()}
        if not names or not (telling or any(name.essential <= part for name in names.values())):
            return None
        item = _likeliest(part, names)
        strength = max(
            self._strength(part, telling - self._venue_words, name)
            for name in (names.values() if item is None else [names[item]])
        )
        if strength == Strength.VAGUE and part <= self._venue_words:
            return None
        return Alias(frozenset(names), item, strength)

    @staticmethod
    def _strength(part: frozenset[str], telling: set[str], name: Name) -> Strength:
        if name.essential <= part and (len(part) > 1 or telling - _GENERIC):
            return Strength.CLEAR
        if part == {name.noun} and name.noun in lexicon.FORMS & lexicon.STAPLES:
            return Strength.WEAK  # "the soup", where there is only one
        if not telling or (len(part) == 1 and (telling <= _GENERIC or len(min(part)) < 3)):
            return Strength.VAGUE
        if len(telling) == 1 and telling <= _GENERIC:
            return Strength.WEAK if name.noun in part else Strength.VAGUE
        if name.noun in part and (len(part) > 1 or name.noun in lexicon.DISHES):
            return Strength.CLEAR
        if name.head[-1] in part and name.head[-1] in lexicon.FOODS:
            return Strength.CLEAR
        return Strength.CLEAR if len(telling) > 2 else Strength.WEAK


def _likeliest(part: frozenset[str], names: dict[int, Name]) -> int | None:
    """The one item that these words fit better than any other."""
    complete = {item: name for item, name in names.items() if name.essential <= part}
    same_noun = {item: name for item, name in names.items() if name.noun in part}
    rivals = complete or (same_noun if len(part) > 1 else None) or names
    plainest = min(rivals, key=lambda item: len(rivals[item].words))
    words = set(rivals[plainest].words)
    # A dish is not made ambiguous by its own gluten-free, child's or set-meal version.
    for item, name in rivals.items():
        if item != plainest and not (words < set(name.words) <= words | _OPTIONAL):
            return None
    # "Falafel" is no more the falafel platter than the falafel sandwich.
    if (words - part) & lexicon.SERVINGS and any(
        name.essential - part and name.essential - part <= lexicon.FORMS for name in names.values()
    ):
        return None
    return plainest


def _parse(line: str, venue_words: frozenset[str]) -> Name:
    name, words = display_name(line), name_words(line)[:LONGEST_ALIAS]
    head: list[str] = []
    for key in keys_of(_DESCRIPTION_STARTS.split(name)[0]):
        if key in lexicon.PREPOSITIONS and set(head) - _OPTIONAL:
            break
        if key not in lexicon.JOINERS:
            head.append(key)
    essential = [word for word in words if word not in _OPTIONAL and not word.isdigit()]
    nouns = [word for word in head if word in essential] or list(words)
    proper = [word for word in nouns if word not in venue_words]
    noun = ([word for word in nouns if word in lexicon.FOODS] or proper or nouns)[-1]
    joined = len(keys_of(name)) > len(words) or bool(_LISTS.search(name))
    return Name(words, tuple(head) or words, noun, frozenset(essential or words), joined)


def _parts(words: Words) -> Iterator[Words]:
    """Any of a name's first words, and any run of its words."""
    leading = words[:_MOST_WORDS_TO_COMBINE]
    for size in range(1, len(words) + 1):
        yield from combinations(leading, size)
        yield from (words[start : start + size] for start in range(len(words) - size + 1))

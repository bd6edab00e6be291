"""Finds the wordings in a text that could be one of a venue's items. It knows nothing of food."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, pairwise, takewhile
from operator import add
from typing import NamedTuple

import regex

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.items.names import (
    JOINERS,
    SERVINGS,
    Words,
    display_name,
    keys_of,
    name_words,
    word_key,
)
from modeling.items.spelling import Speller
from modeling.text.language import language_of
from modeling.text.words import WORD

_LONGEST_NAME = 24  # words, or Chinese characters
_LONGEST_KEPT_CHUNK = 40
_SHORTEST_HALF = 3
_LONGEST_JOINT = 14
_NOUN_FIRST = ("es", "fr", "it", "pt")  # "paella valenciana"
# What may lie between two words of a name. "St." ends no sentence.
_SPACE = regex.compile(r"""[\p{Zs}\t\-‐‑"“”'’®™・]{0,3}|(?<=\b\p{Lu}\p{Ll}?)\. ?""")
_JOINT = regex.compile(r"[\p{L}\p{M}\p{Zs}\-'’&+,/()]+")
_DESCRIPTION = regex.compile(r"[(\[:]| [-–—|] ")


class _Hit(NamedTuple):
    """A word of the text that is, or is like, words of the menu."""

    start: int
    end: int
    words: Words
    exact: bool


class Match(NamedTuple):
    start: int
    end: int
    words: Words  # as the menu has them
    exact: bool  # none is misspelt
    items: frozenset[int]  # whose names have all of these words


class Name(NamedTuple):
    words: Words
    title: frozenset[str]  # without any description, or how it is served
    gloss: frozenset[str]  # "lentils" in "Dal (lentils)"
    noun: str  # what it is: "cake" in "crab cake with slaw"
    joined: bool  # it has an "and", a "with", a comma or the like

    @classmethod
    def of(cls, line: str, speller: Speller, language: str) -> "Name":
        name = display_name(line)
        words = name_words(line)[:_LONGEST_NAME]
        main, *description = _DESCRIPTION.split(name)
        gloss = [key for key in keys_of(" ".join(description)) if key in words]
        opening = [key for key in keys_of(main) if key not in SERVINGS]
        title = [key for key in opening if key in words] or words
        head = list(takewhile(lambda key: key in words or key == "and", opening))
        nouns = [key for key in head if key in words] or title
        noun = nouns[0 if language in _NOUN_FIRST else -1]
        joined = len(keys_of(name)) > len(words) or not set("&+,/(").isdisjoint(name)
        spelt = speller.learn
        return cls(
            tuple(map(spelt, words)),
            frozenset(map(spelt, title)),
            frozenset(map(spelt, gloss)),
            spelt(noun),
            joined,
        )

    def joins(self, words: Words) -> bool:
        rest = iter(self.words)
        return self.joined and all(word in rest for word in words)  # in this order


class Matcher:
    """Every step is a look-up, so no text is compared with each line of the menu."""

    def __init__(self, items: Sequence[str]) -> None:
        speller, language = Speller(), language_of(" ".join(items))
        self.names = [Name.of(item, speller, language) for item in items]
        if len({name.words for name in self.names}) < len(set(map(name_words, items))):
            speller = Speller(merges_twins=False)  # "Mocha" and "Mochi"
            self.names = [Name.of(item, speller, language) for item in items]
        holders = defaultdict(set)
        for item, name in enumerate(self.names):
            for word in name.words:
                holders[word].add(item)
        self.holders = {word: frozenset(found) for word, found in holders.items()}
        self._whole = {tuple(sorted(name.words)) for name in self.names}
        self._chunks = _Chunks(self.names, speller)

    def matches(self, text: str) -> list[Match]:
        """In order. Of two that overlap, the one with more words is kept."""
        hits = list(self._hits(text))
        found = [self._longest(text, hits, first) for first in range(len(hits))]
        if all(places.stop == places.start + 1 for places, _ in found):
            return [match for _, match in found]
        found.sort(key=lambda one: (-len(one[1].words), not self.is_whole(one[1].words)))
        taken = bytearray(len(hits))
        kept = []
        for places, match in found:
            if not any(taken[places]):
                taken[places] = b"\1" * len(taken[places])
                kept.append(match)
        return sorted(kept)

    def is_whole(self, words: Words) -> bool:
        return tuple(sorted(words)) in self._whole

    def _hits(self, text: str) -> Iterator[_Hit]:
        chunks, reach = text.split(" "), 0
        found = list(map(self._chunks.__getitem__, chunks))
        offsets = map(add, accumulate(map(len, chunks), initial=0), count())
        for offset, own in compress(zip(offsets, found, strict=False), found):
            for start, end, key, words, exact in own:
                start, end = offset + start, offset + end
                if key in self._chunks.halves and (rest := WORD.match(text, end + 1)):
                    whole = word_key(text[start:end] + rest[0])
                    if whole in self.holders and text[end] in " -":  # "rib eye"
                        end, words, exact = rest.end(), (whole,), True
                if words and start >= reach:
                    reach = end
                    yield _Hit(start, end, words, exact)

    def _longest(self, text: str, hits: list[_Hit], first: int) -> tuple[slice, Match]:
        start, end, words, exact = hits[first]
        items = self.holders[words[0]]
        if len(words) > 1:
            items &= self.holders[words[1]]
        best = slice(first, first + 1), Match(start, end, words, exact, items)
        joined = False
        for place in range(first + 1, min(len(hits), first + _LONGEST_NAME)):
            hit = hits[place]
            if hit.start - end > _LONGEST_JOINT:
                break
            if not _SPACE.fullmatch(text, end, hit.start):
                joint = _JOINT.fullmatch(text, end, hit.start)
                if not joint or not JOINERS.issuperset(keys_of(joint[0])):
                    break
                joined = True
            for word in hit.words:
                items &= self.holders[word]
                if word in words:
                    uses = words.count(word)
                    items = frozenset(i for i in items if self.names[i].words.count(word) > uses)
            if not items:
                break
            end, words, exact = hit.end, words + hit.words, exact and hit.exact
            # "Chicken and rice" are two things, unless the menu joins them too.
            possible = items
            if joined and not self.is_whole(words):
                possible = frozenset(i for i in items if self.names[i].joins(words))
            if possible:
                best = slice(first, place + 1), Match(start, end, words, exact, possible)
        return best


_Word = tuple[int, int, str, Words, bool]  # start, end, key, the menu's words, and whether exact


class _Chunks(dict[str, tuple[_Word, ...]]):
    """The words of interest in each stretch between two spaces. Few stretches are new."""

    def __init__(self, names: list[Name], speller: Speller) -> None:
        self._exact: dict[str, Words] = {
            **{a + b: (a, b) for name in names for a, b in pairwise(name.words)},  # "padthai"
            **{word: (spelt,) for word, spelt in speller.known.items()},
        }
        self._speller = speller
        self._entries: dict[str, tuple[str, Words, bool]] = {}
        self.halves = {
            word_key(word[:cut])
            for word in speller.known
            for cut in range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1)
        } - ENGLISH_STOP_WORDS

    def __missing__(self, chunk: str) -> tuple[_Word, ...]:
        found = []
        for word in WORD.finditer(chunk):
            if (entry := self._entries.get(spelling := word[0])) is None:
                key = word_key(spelling)
                exact = self._exact.get(key, ())
                entry = key, exact or self._speller.words_like(key), bool(exact)
                self._entries[spelling] = entry
            if entry[1] or entry[0] in self.halves:
                found.append((word.start(), word.end(), *entry))
        if len(chunk) <= _LONGEST_KEPT_CHUNK:
            self[chunk] = tuple(found)
        return tuple(found)

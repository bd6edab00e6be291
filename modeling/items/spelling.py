"""Which known word a reviewer's word stands for, though misspelt or inflected."""

import re
from collections import defaultdict
from functools import lru_cache

from pyxdameraulevenshtein import damerau_levenshtein_distance as edits_between

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.items.names import Words

_SHORTEST = 4
_LETTERS_AN_EDIT = 5
_LONGEST_ENDING = 3
_DOUBLES, _VOWELS = re.compile(r"(.)\1+"), re.compile("[aeiouy]+")


class Speller:
    def __init__(self, *, merges_twins: bool = True) -> None:
        self._merges_twins = merges_twins
        self._by_opening: defaultdict[str, list[str]] = defaultdict(list)
        self.known: dict[str, str] = {}

    def learn(self, word: str) -> str:
        """Returns the spelling that stands for it: a menu may have both "salad" and "salade"."""
        if word not in self.known:
            near = self.words_like(word) if self._merges_twins else ()
            twins = [twin for twin in near if _are_twins(word, twin)]
            self.known[word] = twins[0] if twins else word
            if not twins and len(word) >= _SHORTEST and word.isalpha():
                self._by_opening[_skeleton(word)[:3]].append(word)
        return self.known[word]

    def words_like(self, key: str) -> Words:
        """The nearest, or nothing."""
        known = self._by_opening.get(_skeleton(key)[:3])
        if not known or len(key) < _SHORTEST or key in ENGLISH_STOP_WORDS:
            return ()
        near = [word for word in known if _alike(key, word)]
        return (min(near, key=lambda word: (edits_between(key, word), word)),) if near else ()


@lru_cache(maxsize=1 << 16)
def _skeleton(word: str) -> str:
    """Transliterations differ in their vowels and doubled letters: "kubideh", "koobideh"."""
    return _VOWELS.sub("a", _DOUBLES.sub(r"\1", word))


def _are_twins(first: str, second: str) -> bool:
    sound_alike = _skeleton(first).rstrip("a") == _skeleton(second).rstrip("a")
    return sound_alike and edits_between(first, second) == 1


def _alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if len(long) < _LETTERS_AN_EDIT:
        return False
    inflected = long.startswith(short) and len(long) - len(short) <= _LONGEST_ENDING
    return (
        inflected
        or edits_between(first, second) <= len(long) // _LETTERS_AN_EDIT
        or (len(long) > _LETTERS_AN_EDIT and _skeleton(first) == _skeleton(second))
    )

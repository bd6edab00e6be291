"""Which words of a menu a reviewer's word stands for, though misspelt, joined or translated."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from modeling.items import lexicon
from modeling.items.names import Words

_SHORTEST_MISSPELT = 5
_SHORTEST_HALF = 3
_LONGEST_WORD = 30


class Speller:
    def __init__(self, names: Sequence[Words]) -> None:
        self.words = frozenset(word for name in names for word in name)
        self._other_forms: dict[str, Words] = {
            a + b: (a, b) for name in names for a, b in pairwise(name)
        }
        for group in lexicon.SYNONYMS:
            if len(on_menu := tuple(group & self.words)) == 1:
                self._other_forms |= dict.fromkeys(group, on_menu)
        self._near: dict[str, set[str]] = defaultdict(set)
        self.halves: dict[str, dict[str, str]] = defaultdict(dict)  # "rib": {"eye": "ribeye"}
        for word in self.words:
            if not _SHORTEST_MISSPELT <= len(word) <= _LONGEST_WORD or not word.isalpha():
                continue
            for variant in _variants(word):
                self._near[variant].add(word)
            for cut in range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1):
                if word[:cut] not in lexicon.FUNCTION_WORDS:
                    self.halves[word[:cut]][word[cut:]] = word
        self.second_halves = {half for endings in self.halves.values() for half in endings}
        self._openings = {variant[:2] for variant in self._near}

    def is_misspelt(self, key: str) -> bool:
        """For a key that has menu words."""
        return key not in self.words and key not in self._other_forms

    def menu_words(self, key: str) -> Words:
        if key in self.words:
            return (key,)
        if key in lexicon.FUNCTION_WORDS:
            return ()
        if key in self._other_forms:
            return self._other_forms[key]
        if (
            not _SHORTEST_MISSPELT <= len(key) <= _LONGEST_WORD
            or key[:2] not in self._openings
            or key in lexicon.KNOWN
        ):
            return ()
        near = {word for variant in _variants(key) for word in self._near.get(variant, ())}
        return tuple(near) if len(near) == 1 else ()


def without_doubles(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def _variants(word: str) -> list[str]:
    """Two words share a variant if they differ by doubled letters and about one other."""
    single = without_doubles(word)
    return [single, *(single[:cut] + single[cut + 1 :] for cut in range(1, len(single)))]

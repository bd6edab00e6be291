"""Texts to the words and word pairs in them, each marked as negated or not."""

import string
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from modeling.arrays import Ints
from modeling.text.words import TEXT_BREAK

PAUSE = "."
NEGATION_REACH = 5  # words

_CONTRACTED = "ain aren can couldn didn doesn don hadn hasn haven isn shouldn wasn weren won wouldn"
_NEGATORS = [
    *("not", "no", "never", "nothing", "none", "neither", "nor", "cannot", "without"),
    *("hardly", "barely"),
    *("wish", "expecting", "hoping", "supposed"),  # what was hoped for did not happen
    *(stem + ending for stem in _CONTRACTED.split() for ending in ("'t", "t")),
]
_ENDS_NEGATION = [
    *(PAUSE, "!", "and", "but", "because", "though", "although", "yet"),
    *("only", "just", "doubt", "wonder", "such"),  # "not only good", "never had such good"
]
# Every vocabulary starts with these, so a word's role can be told from its number.
_GRAMMAR = [*_ENDS_NEGATION, *_NEGATORS]

_PAUSES = ".,;:?()\n"
_GAPS = "".join(sorted(set(string.punctuation) - set(_PAUSES + "'!")))
_SIMPLIFY = bytes.maketrans(
    (string.ascii_uppercase + _PAUSES + _GAPS).encode(),
    (string.ascii_lowercase + PAUSE * len(_PAUSES) + " " * len(_GAPS)).encode(),
)
_PLAIN_MARKS = {"’": "'", "“": " ", "”": " ", "\xa0": " ", "…": ".", "—": ".", "–": "."}


def tokens_of(texts: Sequence[str]) -> list[bytes]:
    """Words and pauses in UTF-8, with TEXT_BREAK before each text and after the last."""
    encoded = (text.encode(errors="replace") for text in ("", *texts, ""))
    joined = (b" %b " % TEXT_BREAK).join(encoded)
    for mark, plain in _PLAIN_MARKS.items():
        joined = joined.replace(mark.encode(), plain.encode())
    return joined.translate(_SIMPLIFY).replace(b".", b" . ").replace(b"!", b" ! ").split()


class Vocabulary:
    """Numbers terms. A term is a word or two words in a row, and its key is one integer."""

    def __init__(self, words: Iterable[str]) -> None:
        words = _GRAMMAR + sorted(set(words).difference(_GRAMMAR))
        self._unknown = len(words)
        self._text_break = len(words) + 1
        self._forms = 2 * len(words)  # plain and negated
        self._numbers = {word.encode(): number for number, word in enumerate(words)}
        self._numbers[TEXT_BREAK] = self._text_break

    def terms(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The text and the key of every occurrence of a term."""
        tokens = tokens_of(texts)
        numbered = map(self._numbers.get, tokens, repeat(self._unknown))
        word = np.fromiter(numbered, np.int64, len(tokens))
        is_break = word == self._text_break
        text = np.cumsum(is_break) - 1
        word[is_break] = _GRAMMAR.index(PAUSE)
        form = 2 * word + _negated(word)
        known = word != self._unknown
        single = known & ~is_break
        pair = known[:-1] & known[1:]
        pair_keys = (form[:-1] + 1) * self._forms + form[1:]
        return (
            np.concatenate((text[single], text[:-1][pair])),
            np.concatenate((form[single], pair_keys[pair])),
        )

    def key_of(self, term: str) -> int:
        """For a term written out, with ~ before a negated word: "too salty", "~fresh"."""
        key = -1
        for word in term.split():
            form = 2 * self._numbers[word.removeprefix("~").encode()] + word.startswith("~")
            key = (key + 1) * self._forms + form
        return key

    def presence(self, texts: Sequence[str], keys: Ints) -> sparse.csr_array:
        """Texts by the sorted `keys`: 1 where the text has the term."""
        text, key = self.terms(texts)
        column = np.searchsorted(keys, key).clip(max=len(keys) - 1)
        found = keys[column] == key
        cells = (np.ones(found.sum(), np.float32), (text[found], column[found]))
        matrix = sparse.csr_array(cells, shape=(len(texts), len(keys)))
        matrix.data[:] = 1
        return matrix


def _negated(word: Ints) -> NDArray[np.bool_]:
    place = np.arange(len(word))
    is_grammar = word < len(_GRAMMAR)
    latest = np.maximum.accumulate(np.where(is_grammar, place, 0))
    follows_negator = word[latest] >= len(_ENDS_NEGATION)
    return ~is_grammar & follows_negator & (place - latest <= NEGATION_REACH)

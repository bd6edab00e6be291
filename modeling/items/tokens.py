"""Texts as arrays of words with their places, so that Python loops only over words of interest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import regex

from modeling.arrays import Ints, offsets_of
from modeling.batches import text_batches
from modeling.text.words import WORD

# What lies between a word and the one before it.
SPACE, AMPERSAND, COMMA, STOP = range(4)
_APOSTROPHE, _LETTER, _WORD_ALONE = range(4, 7)
_CHARACTERS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Tokens:
    spellings: list[str]  # the distinct words, as written
    spelling: Ints  # of each token
    text: Ints  # the text that it is in
    start: Ints  # within that text
    end: Ints
    gap: Ints  # the strongest mark before it


def token_batches(texts: Sequence[str]) -> Iterator[Tokens]:
    """Whole texts, a few at a time, which bounds the memory used."""
    for batch in text_batches(texts, _CHARACTERS_AT_ONCE, overhead=1):
        yield _tokenise(texts[batch.start : batch.stop], batch.start)


def _tokenise(texts: Sequence[str], first: int) -> Tokens:
    joined = "\n" + "\n".join(texts) + "\n"
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    kinds = _kinds_of(codes)
    letter, alone = kinds == _LETTER, kinds == _WORD_ALONE
    letter[1:-1] |= (kinds[1:-1] == _APOSTROPHE) & letter[:-2] & letter[2:]
    start = np.flatnonzero((letter[1:] & ~letter[:-1]) | alone[1:]) + 1
    end = np.flatnonzero((letter[:-1] & ~letter[1:]) | alone[:-1]) + 1

    spaced = np.where(letter | alone, codes, np.uint32(ord(" ")))
    if alone.any():
        spaced = np.insert(spaced, np.flatnonzero(alone[1:] | alone[:-1]) + 1, ord(" "))
    words = str(spaced.data, "utf-32-le").split()
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    spelling = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))

    gap = np.zeros(len(start) + 1, np.int64)
    marks = np.flatnonzero((kinds > SPACE) & (kinds <= STOP))
    np.maximum.at(gap, np.searchsorted(start, marks), kinds[marks].astype(np.int64))

    offsets = offsets_of(np.array([len(text) + 1 for text in texts])) + 1
    text = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(start, offsets)))
    origin = offsets[text]
    return Tokens(list(numbers), spelling, text + first, start - origin, end - origin, gap[:-1])


def _kinds_of(codes: np.ndarray) -> np.ndarray:
    kinds = np.array([_kind(code) for code in range(128)], np.uint8).take(codes, mode="clip")
    rare = np.flatnonzero(codes >= 128)
    kinds[rare] = [_kind(code) for code in codes[rare].tolist()]
    return kinds


@cache
def _kind(code: int) -> int:
    character = chr(code)
    if character in "'’":
        return _APOSTROPHE
    if character in "&+":
        return AMPERSAND
    if character in ",()/":
        return COMMA
    if WORD.fullmatch(character):
        return _LETTER if WORD.fullmatch(character * 2) else _WORD_ALONE
    if regex.match(r"(?![\ufe00-\ufe0f])\p{M}", character):
        return _LETTER
    return SPACE if regex.match(r'[\p{Zs}\t\-‐‑"“”‘®™]', character) else STOP

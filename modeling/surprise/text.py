"""Texts as sentences, and sentences as numbered tokens."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from modeling.arrays import Ints, offsets_of

UNKNOWN = 0
PLAIN, CAPITALISED, SHOUTED = range(3)

_LONGEST_SENTENCE = 400
_ABBREVIATIONS = ("dr", "mr", "mrs", "ms", "st", "ave", "vs", "rs", "approx", r"[a-z]\.[a-z]")
_NO_ABBREVIATION = "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS)
_BREAK = re.compile(rf"[.!?]{_NO_ABBREVIATION}[\"'”’)]*(?=\s)|[\n。！？]", re.IGNORECASE)
_TOKEN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*|\d+|[!?$£€₹%,]|:-?[()]")
_LETTER = re.compile(r"[^\W\d_]")
_STRETCHED = re.compile(r"(.)\1{2,}")
_MARKS = {"£": "$", "€": "$", "₹": "$", ":-)": ":)", ":-(": ":("}


@dataclass(frozen=True)
class Tokens:
    word: Ints  # every sentence's tokens, end to end
    shape: Ints
    offsets: Ints  # of each sentence's tokens


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence that has a word."""
    spans = []
    for start, end in _pieces(text):
        piece = text[start:end]
        if _LETTER.search(piece):
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        while end - start > _LONGEST_SENTENCE:
            limit = start + _LONGEST_SENTENCE
            space = text.rfind(" ", limit - _LONGEST_SENTENCE // 2, limit)
            cut = space if space >= 0 else limit
            yield start, cut
            start = cut
        yield start, end
        start = end


def raw_tokens(sentence: str) -> list[str]:
    return _TOKEN.findall(sentence)


def word_form(token: str) -> str:
    """Without case, accents or apostrophes, which many writers and some sources leave out."""
    if token.isdecimal():
        return "0" * min(len(token), 4)
    if not token.isascii():
        decomposed = unicodedata.normalize("NFKD", token)
        token = "".join(part for part in decomposed if not unicodedata.combining(part))
    return _MARKS.get(token) or token.lower().replace("'", "").replace("’", "")


def tokenise(sentences: Sequence[str], vocabulary: Mapping[str, int]) -> Tokens:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    by_sentence = [list(map(numbers.__getitem__, raw_tokens(text))) for text in sentences]
    tokens = np.fromiter(chain.from_iterable(by_sentence), np.int64)
    offsets = offsets_of(np.fromiter(map(len, by_sentence), np.int64))
    word = np.array([_number(word_form(token), vocabulary) for token in numbers], np.int64)[tokens]
    shape = np.array([_shape(token) for token in numbers], np.int64)[tokens]
    # Only a capital in the middle of a sentence suggests a name.
    first = offsets[:-1]
    shape[first[shape[first] == CAPITALISED]] = PLAIN
    return Tokens(word, shape, offsets)


def _number(word: str, vocabulary: Mapping[str, int]) -> int:
    return (
        vocabulary.get(word)
        or vocabulary.get(_STRETCHED.sub(r"\1\1", word))
        or vocabulary.get(_STRETCHED.sub(r"\1", word))
        or vocabulary.get(word.removesuffix("s"), UNKNOWN)
    )


def _shape(token: str) -> int:
    if len(token) < 2 or not token[0].isupper() or token[1] in "'’":
        return PLAIN
    return SHOUTED if token.isupper() else CAPITALISED

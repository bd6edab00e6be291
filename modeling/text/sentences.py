"""Cuts a text into sentences, and packs them into passages. Offsets count characters."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

LONGEST_SENTENCE = 400
LONGEST_PASSAGE = 240

_ABBREVIATIONS = ("dr", "mr", "mrs", "ms", "st", "ave", "vs", "rs", "approx", r"[a-z]\.[a-z]")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS)
_CLOSERS = "[\"'”’»)」]*"
_BREAK = re.compile(
    rf"[.!?…](?i:{_NOT_ABBREVIATED}){_CLOSERS}(?=\s)"
    r"|[.!?](?<=[a-z]{2}.)(?=[A-Z][a-z ])"  # scrapers drop the space between paragraphs
    rf"|[。！？]+{_CLOSERS}|\n"
)
_LETTER = re.compile(r"[^\W\d_]")


def sentence_spans(text: str) -> list[Span]:
    """The start and end of each sentence that has a letter."""
    spans = []
    for start, end in _pieces(text):
        piece = text[start:end]
        if _LETTER.search(piece):
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def passages(sentences: list[Span]) -> list[list[Span]]:
    """Runs of neighbouring sentences, short enough to be read together."""
    runs: list[list[Span]] = []
    for sentence in sentences:
        if runs and sentence[1] - runs[-1][0][0] <= LONGEST_PASSAGE:
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return runs


def _pieces(text: str) -> Iterator[Span]:
    start = 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        while end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            space = text.rfind(" ", limit - LONGEST_SENTENCE // 2, limit)
            cut = space if space >= 0 else limit
            yield start, cut
            start = cut
        yield start, end
        start = end

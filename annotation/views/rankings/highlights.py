"""Splits a review into plain text and the words behind its score."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from modeling.text.words import WORD, normalise

_LEVELS = 3
_FAINTEST = 0.1  # of the review's strongest word; weaker ones would only be clutter


class Span(NamedTuple):
    text: str
    score: float = 0.0
    style: str = ""  # a CSS class, blank for plain text


def highlight(text: str, word_scores: dict[str, float], *, aggregate: str) -> Iterator[Span]:
    if aggregate == "max" and word_scores:
        top = max(word_scores.values())
        word_scores = {word: score for word, score in word_scores.items() if score == top}
    strongest = max(map(abs, word_scores.values()), default=0.0)
    done = 0
    for match in WORD.finditer(text):
        score = word_scores.get(normalise(match.group()), 0.0)
        if abs(score) > _FAINTEST * strongest:
            level = ceil(_LEVELS * abs(score) / strongest)
            yield Span(text[done : match.start()])
            yield Span(match.group(), score, f"up-{min(level, _LEVELS)}" if score > 0 else "down")
            done = match.end()
    yield Span(text[done:])


def highlight_passage(text: str, passage: str) -> list[Span]:
    before, found, after = text.partition(passage) if passage else (text, "", "")
    return [Span(before), Span(found, style="passage"), Span(after)] if found else [Span(text)]

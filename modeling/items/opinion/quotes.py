"""Short passages that are clearly for or against an item."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from modeling.files.reviews import Review
from modeling.items.base import Quote
from modeling.items.opinion.clauses import Clause
from modeling.text.words import words_in

QUOTES_EACH_WAY = 3
CLEAR_TONE = 0.7
LONGEST_QUOTE = 180
_FEWEST_WORDS = 3
_MOST_SHARED_WORDS = 0.6
_COST_PER_CHARACTER = 0.001  # of two that are as clear, the shorter reads better
_NEGATION = re.compile(r"\bnot\b|n['’]t\b", re.IGNORECASE)
_BODY = re.compile(r"\w.*[\w%]", re.DOTALL)


class Candidate(NamedTuple):
    review: int
    person: int
    clause: Clause
    tone: float


def choose_quotes(candidates: Iterable[Candidate], reviews: list[Review]) -> list[Quote]:
    """Clearest first, at most one from each person, and no two nearly alike."""
    quotes: list[Quote] = []
    people: set[int] = set()
    wordings: list[set[str]] = []
    for review, person, clause, tone in sorted(filter(_is_clear, candidates), key=_vagueness):
        favourable = tone > 0
        if person in people or sum(q.favourable == favourable for q in quotes) == QUOTES_EACH_WAY:
            continue
        body = _BODY.search(reviews[review].text, clause.start, clause.end)
        words = set(words_in(body[0])) if body else set()
        if not body or len(words) < _FEWEST_WORDS or any(_alike(words, w) for w in wordings):
            continue
        if favourable and _NEGATION.search(body[0]):
            continue  # as in "not as light and moist", the praise may be what is denied
        quotes.append(Quote(review, body.start(), body.end(), favourable))
        people.add(person)
        wordings.append(words)
    return quotes


def _is_clear(candidate: Candidate) -> bool:
    clause = candidate.clause
    return abs(candidate.tone) >= CLEAR_TONE and clause.end - clause.start <= LONGEST_QUOTE


def _vagueness(candidate: Candidate) -> float:
    length = candidate.clause.end - candidate.clause.start
    return _COST_PER_CHARACTER * length - abs(candidate.tone)


def _alike(first: set[str], second: set[str]) -> bool:
    return len(first & second) > _MOST_SHARED_WORDS * len(first | second)

"""Whether a clause praises or complains."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.items.opinion.clauses import Clause
from modeling.items.opinion.features import Vocabulary
from modeling.items.opinion.lexicon import listed_words, term_weights

_NOT = r"(?:cannot|\w+n['’]?t|\w+ not)"
_CANNOT = r"(?:can ?not|can['’]?t|couldn['’]?t|could not)"
# Turns of phrase whose negation is misplaced, or is none, with what they come to.
_IDIOMS = [
    (re.compile(rf"\b{pattern}", re.IGNORECASE), meaning)
    for pattern, meaning in (
        (rf"{_CANNOT} (?:recommend|praise|say|rave|get)\b.{{0,80}}?\benough\b", "amazing"),
        (rf"{_CANNOT} (?:be|have been) (?:any )?(?:better|happier|more)\b", "amazing"),
        (rf"{_NOT} (?:really )?(?:think|say|feel)\b(.{{1,80}}?\b(?:was|is|were|are))\b", r"\1 not"),
        (r"anything but\b", "not"),
        (r"could (?:be|have been) (?:a (?:bit|little) )?more\b", "not"),
    )
]


def _said_plainly(text: str) -> str:
    for idiom, meaning in _IDIOMS:
        text = idiom.sub(meaning, text)
    return text


def tones_of(clauses: Sequence[Clause]) -> Floats:
    """From -1 to 1, and 0 for a clause that passes no judgement."""
    if not clauses:
        return np.zeros(0)
    vocabulary, keys, weights = _numbered_lexicon()
    texts, emphasis = zip(*(part for clause in clauses for part in clause.parts), strict=True)
    plain = list(map(_said_plainly, texts))
    owner = np.repeat(np.arange(len(clauses)), [len(clause.parts) for clause in clauses])
    return np.tanh(np.bincount(owner, vocabulary.presence(plain, keys) @ weights * emphasis))


@cache
def _numbered_lexicon() -> tuple[Vocabulary, Ints, Floats]:
    vocabulary = Vocabulary(listed_words())
    by_key = {vocabulary.key_of(term): weight for term, weight in term_weights().items()}
    keys = sorted(by_key)
    return vocabulary, np.array(keys), np.array([by_key[key] for key in keys])

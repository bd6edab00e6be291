"""Whether a clause praises or complains."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.items.opinion.clauses import Clause
from modeling.items.opinion.features import Vocabulary
from modeling.items.opinion.lexicon import listed_words, term_weights


def tones_of(clauses: Sequence[Clause]) -> Floats:
    """From -1 to 1, and 0 for a clause that passes no judgement."""
    if not clauses:
        return np.zeros(0)
    vocabulary, keys, weights = _numbered_lexicon()
    texts, emphasis = zip(*(part for clause in clauses for part in clause.parts), strict=True)
    owner = np.repeat(np.arange(len(clauses)), [len(clause.parts) for clause in clauses])
    return np.tanh(np.bincount(owner, vocabulary.presence(texts, keys) @ weights * emphasis))


@cache
def _numbered_lexicon() -> tuple[Vocabulary, Ints, Floats]:
    vocabulary = Vocabulary(listed_words())
    by_key = {vocabulary.key_of(term): weight for term, weight in term_weights().items()}
    keys = sorted(by_key)
    return vocabulary, np.array(keys), np.array([by_key[key] for key in keys])

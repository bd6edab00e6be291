"""Reads each review by its sentences, and keeps those that are not routine as its passage.

A review is judged by its passage alone, so routine sentences neither lift nor bury it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from modeling.arrays import Floats, Ints, offsets_of
from modeling.surprise.echo import rounded
from modeling.surprise.features import count_sentences, features_of
from modeling.surprise.text import sentence_spans
from modeling.surprise.weights import Weights

# A sentence is routine if its chance of a grade above 0 is below this.
ROUTINE_BELOW = 0.2
MOST_SENTENCES = 3


@dataclass(frozen=True)
class Readings:
    """One row for each text. Log-odds are those of the text alone, before any echo."""

    has_words: NDArray[np.bool_]
    span: Ints  # start and end of the most surprising sentence; both 0 if it is the only one
    grade: Floats
    sentiment: Floats
    reason: Floats
    reason_anywhere: Floats  # the highest of any sentence, routine or not
    meaning: NDArray[np.int8]


def joined(parts: Sequence[Readings]) -> Readings:
    names = [field.name for field in fields(Readings)]
    return Readings(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def expected_gain(grade: Floats) -> Floats:
    """The mean of 2^grade - 1, from the log-odds of a grade of at least 1 and of 2."""
    return expit(grade[:, 0]) + 2 * expit(grade[:, 1])


def read(texts: Sequence[str], weights: Weights) -> Readings:
    lexicon, heads = weights.lexicon, weights.heads
    found = [_distinct_sentences(text) for text in texts]
    # A wordless text gets a stand-in, so that every text has a best sentence.
    by_text = [sentences or {",": (0, 0)} for sentences in found]
    sizes = np.fromiter(map(len, by_text), np.int64)
    starts = offsets_of(sizes)[:-1]
    owner = np.repeat(np.arange(len(texts)), sizes)
    spans = np.array([span for sentences in by_text for span in sentences.values()])

    counts = count_sentences([text for sentences in by_text for text in sentences], lexicon)
    alone, _ = features_of(counts, lexicon).for_grades(heads.sentiment)
    grade = alone @ heads.grade[:-1]
    order = np.lexsort((-expected_gain(grade), owner))
    place = np.arange(len(order)) - starts[owner]
    telling = (expit(grade[order, 0]) >= ROUTINE_BELOW) & (place < MOST_SENTENCES)
    kept = order[telling | (place == 0)]

    chosen = sparse.csr_array((np.ones(len(kept)), (owner[kept], kept)), (len(texts), len(owner)))
    passages = features_of(chosen @ counts, lexicon)
    together, sentiment = passages.for_grades(heads.sentiment)
    return Readings(
        has_words=np.fromiter(map(bool, found), np.bool_),
        span=spans[order[starts]] * (sizes > 1)[:, None],
        grade=together @ heads.grade[:-1],
        sentiment=sentiment,
        reason=together @ heads.reason,
        reason_anywhere=np.maximum.reduceat(alone @ heads.reason, starts),
        meaning=rounded(passages.meaning),
    )


def _distinct_sentences(text: str) -> dict[str, tuple[int, int]]:
    sentences: dict[str, tuple[int, int]] = {}
    for start, end in sentence_spans(text):
        sentences.setdefault(text[start:end], (start, end))
    return sentences

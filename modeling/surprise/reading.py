"""The quick pass: finds each review's passage, and judges it by its words.

A short review is its own passage. A long one's is its few sentences that are not routine, so the
rest neither lift nor bury it. If it has none, it is read whole and marked down for its length.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from modeling.arrays import Floats, Ints, offsets_of, rows_of
from modeling.surprise.echo import rounded
from modeling.surprise.features import count_sentences, features_of
from modeling.surprise.text import sentence_spans
from modeling.surprise.weights import REASON, Weights

_SHORT_REVIEW = 3  # sentences
_LONGEST_PASSAGE = 4
# Chances that a sentence is more than routine: to start a passage, and to join one.
_TELLING = 0.18
_SUPPORTING = 0.05
# Stands in for the sentences of a wordless text, so that every text has a best one.
_NO_SENTENCE = {",": (0, 0)}


@dataclass(frozen=True)
class Readings:
    """One row for each text. Answers are log-odds, before any echo."""

    has_words: NDArray[np.bool_]
    passage: NDArray[np.object_]
    span: Ints  # start and end of the most surprising sentence; both 0 if it is the only one
    quick: Floats
    close: Floats  # still without the embedding's share
    discount: Floats  # to take from the log-odds of the grades
    sentiment: Floats
    reason_anywhere: Floats  # the highest of any sentence, in the passage or not
    meaning: NDArray[np.int8]
    # Only schemes learned from votes use these two.
    style: Floats
    families: NDArray[np.bool_]


class _Choice(NamedTuple):
    kept: sparse.csr_array  # text by sentence
    best: Ints
    discount: Floats


def read(texts: Sequence[str], weights: Weights) -> Readings:
    lexicon, heads = weights.lexicon, weights.heads
    found = [_distinct_sentences(text) or _NO_SENTENCE for text in texts]
    sentences = [sentence for of_text in found for sentence in of_text]
    spans = np.array([span for of_text in found for span in of_text.values()])
    offsets = offsets_of(np.fromiter(map(len, found), np.int64))

    counts = count_sentences(sentences, lexicon)
    alone, _ = features_of(counts, lexicon).for_grades(heads.sentiment)
    choice = _choose(expit(alone @ heads.sentence)[:, 0], offsets)
    features = features_of(choice.kept @ counts, lexicon)
    together, sentiment = features.for_grades(heads.sentiment)

    passages = np.array(texts, dtype=object)
    for row in np.flatnonzero(np.diff(offsets) > _SHORT_REVIEW):
        kept = choice.kept.indices[choice.kept.indptr[row] : choice.kept.indptr[row + 1]]
        passages[row] = " ".join(sentences[number] for number in kept)
    return Readings(
        has_words=np.array([of_text is not _NO_SENTENCE for of_text in found]),
        passage=passages,
        span=spans[choice.best] * (np.diff(offsets) > 1)[:, None],
        quick=together @ heads.quick[:-1],
        close=together @ heads.close[:-1],
        discount=choice.discount,
        sentiment=sentiment,
        reason_anywhere=np.maximum.reduceat(alone @ heads.quick[:-1, REASON], offsets[:-1]),
        meaning=rounded(features.meaning),
        style=features.style,
        families=features.families > 0,
    )


def joined(parts: Sequence[Readings]) -> Readings:
    names = [field.name for field in fields(Readings)]
    return Readings(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _distinct_sentences(text: str) -> dict[str, tuple[int, int]]:
    sentences: dict[str, tuple[int, int]] = {}
    for start, end in sentence_spans(text):
        sentences.setdefault(text[start:end], (start, end))
    return sentences


def _choose(chance: Floats, offsets: Ints) -> _Choice:
    owner, sizes = rows_of(offsets), np.diff(offsets)
    order = np.lexsort((-chance, owner))
    place = np.arange(len(order)) - offsets[owner]
    best = order[offsets[:-1]]
    short, routine = sizes <= _SHORT_REVIEW, chance[best] < _TELLING
    supporting = (chance[order] >= _SUPPORTING) & (place < _LONGEST_PASSAGE)
    kept = np.sort(order[(short | routine)[owner] | supporting])
    matrix = sparse.csr_array((np.ones(len(kept)), (owner[kept], kept)), (len(sizes), len(owner)))
    # Length must not earn a rank. Reading n routine sentences, or picking the best passage out of
    # n passages' worth, divides the odds by n squared.
    candidates = np.bincount(owner, chance >= _SUPPORTING)
    excess = np.where(routine & ~short, sizes, (candidates / _LONGEST_PASSAGE).clip(min=1))
    return _Choice(matrix, best, 2 * np.log(excess))

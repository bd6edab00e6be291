"""From texts and their venues to scores and explanations.

A quick pass reads every review. The encoder then reads the most promising ones closely.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from modeling.arrays import Floats, Ints
from modeling.batches import text_batches
from modeling.encoders import encode
from modeling.explanations import Explanations
from modeling.progress import Progress, ignore_progress
from modeling.surprise.echo import echoes
from modeling.surprise.explaining import explain
from modeling.surprise.features import embedding_features
from modeling.surprise.reading import Readings, joined, read
from modeling.surprise.shortlist import shortlist
from modeling.surprise.weights import GRADE, Weights

WORDLESS_SCORE = -1.0

_CHARACTERS_A_BATCH = 300_000
_CHARACTERS_A_ROW = 20  # even an empty text takes a row


def judge(
    texts: Sequence[str], venue: Ints, weights: Weights, on_progress: Progress = ignore_progress
) -> tuple[Floats, Explanations]:
    """Each review's expected gain, from 0 to 3, and why. `venue` is sorted."""
    return judge_readings(read_all(texts, weights, on_progress), venue, weights, on_progress)


def judge_readings(
    readings: Readings, venue: Ints, weights: Weights, on_progress: Progress
) -> tuple[Floats, Explanations]:
    heads = weights.heads
    worded = np.flatnonzero(readings.has_words)
    echo = np.zeros((len(venue), 1))
    echo[worded, 0] = echoes(readings.meaning[worded], venue[worded], on_progress)
    discount = np.zeros_like(readings.quick)
    discount[:, GRADE] = readings.discount[:, None]

    answers = readings.quick + echo * heads.quick[-1] - discount
    passages = readings.passage[worded].tolist()
    chosen = worded[shortlist(passages, expected_gain(answers[worded]), venue[worded])]
    embeddings = encode(readings.passage[chosen].tolist(), on_progress)
    embedded = embedding_features(embeddings, readings.sentiment[chosen])
    answers[chosen] = (readings.close + echo * heads.close[-1] - discount)[chosen]
    # Unlike BLAS, einsum sums every row in the same order.
    answers[chosen] += np.einsum("nd,dq->nq", embedded, heads.embedding)

    scores = np.where(readings.has_words, expected_gain(answers), WORDLESS_SCORE)
    return scores, explain(readings, answers)


def expected_gain(answers: Floats) -> Floats:
    """The mean of 2^grade - 1, which is what NDCG rewards."""
    at_least_one, two = expit(answers[:, GRADE]).T
    return at_least_one + 2 * two


def read_all(texts: Sequence[str], weights: Weights, on_progress: Progress) -> Readings:
    parts = []
    for batch in text_batches(texts, _CHARACTERS_A_BATCH, overhead=_CHARACTERS_A_ROW):
        on_progress("Reading reviews", batch.start / len(texts))
        parts.append(read(texts[batch.start : batch.stop], weights))
    return joined(parts)

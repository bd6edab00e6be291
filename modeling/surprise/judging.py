"""From texts and their venues to scores and explanations."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import expit

from modeling.arrays import Floats, Ints
from modeling.explanations import REASONS, Explanations
from modeling.surprise.echo import echoes
from modeling.surprise.reading import Readings, expected_gain, joined, read
from modeling.surprise.weights import Weights

WORDLESS_SCORE = -1.0

# The chance that the model must give a statement before it is shown.
_NOTABLE = 0.5
_POLARITY = 0.75
_REASON = {"problem": 0.35, "competition": 0.2, "event": 0.2, "linguistic": 0.15}

_CHARACTERS_A_BATCH = 300_000
_READING_SHARE = 0.9
_PROBLEM, _COMPETITION = REASONS.index("problem"), REASONS.index("competition")


def judge(
    texts: Sequence[str], venue: Ints, weights: Weights, on_progress: Callable[[str, float], None]
) -> tuple[Floats, Explanations]:
    """Each review's expected gain, from 0 to 3, and why. `venue` is sorted."""
    parts = []
    for start, end in _batches(texts):
        on_progress("Reading reviews", _READING_SHARE * start / len(texts))
        parts.append(read(texts[start:end], weights))
    readings = joined(parts)

    def report(share: float) -> None:
        on_progress("Comparing reviews", _READING_SHARE + (1 - _READING_SHARE) * share)

    worded = readings.has_words
    echo = np.zeros(len(texts))
    echo[worded] = echoes(readings.meaning[worded], venue[worded], report)
    grade = readings.grade + echo[:, None] * weights.heads.grade[-1]
    report(1.0)
    return np.where(worded, expected_gain(grade), WORDLESS_SCORE), _explain(readings, grade)


def _batches(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text) + 20  # even an empty text takes a row
        if characters >= _CHARACTERS_A_BATCH or end == len(texts):
            yield start, end
            start, characters = end, 0


def _explain(readings: Readings, grade: Floats) -> Explanations:
    reason = readings.reason.copy()
    # Owners look for every mention of a rival, even one outside the passage.
    reason[:, _COMPETITION] = np.maximum(reason, readings.reason_anywhere)[:, _COMPETITION]
    applies = expit(reason) >= [_REASON[name] for name in REASONS]

    praise = expit(readings.sentiment)
    positive = (praise >= _POLARITY) & ~applies[:, _PROBLEM]
    negative = praise <= 1 - _POLARITY
    return Explanations(
        reasons=(applies << np.arange(len(REASONS))).sum(axis=1) * readings.has_words,
        polarity=(positive.astype(np.int64) - negative) * readings.has_words,
        start=readings.span[:, 0],
        end=readings.span[:, 1],
        notable=(expit(grade[:, 0]) >= _NOTABLE) & readings.has_words,
    )

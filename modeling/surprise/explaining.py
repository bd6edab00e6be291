"""From the model's answers to the statements that it is sure enough to show."""

import numpy as np
from scipy.special import expit

from modeling.arrays import Floats
from modeling.explanations import REASONS, Explanations
from modeling.surprise.reading import Readings
from modeling.surprise.weights import GRADE, REASON

# The chance that the model must give each statement. Rare reasons seldom get a high one.
_NOTABLE = 0.55
_POLARITY = 0.75
_REASON = {"problem": 0.4, "competition": 0.2, "event": 0.25, "linguistic": 0.3}

_PROBLEM, _COMPETITION = REASONS.index("problem"), REASONS.index("competition")


def explain(readings: Readings, answers: Floats) -> Explanations:
    reason = answers[:, REASON].copy()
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
        notable=(expit(answers[:, GRADE][:, 0]) >= _NOTABLE) & readings.has_words,
    )

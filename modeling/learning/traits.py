"""What a taste can weigh in a review. Stored tastes rely on these columns and their order."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from modeling.arrays import Floats, Ints
from modeling.corpus import Corpus
from modeling.explanations import Explanations
from modeling.progress import Progress, ignore_progress
from modeling.surprise.judging import judge_readings, read_all
from modeling.surprise.reading import Readings
from modeling.surprise.weights import Weights

# The first columns. Then come the word families, and then the meaning.
NAMED_TRAITS = (
    "praise",
    "length",
    "names",
    "capitals",
    "problems",
    "competitors",
    "incidents and news",
    "striking language",
)
_LOWEST_SCORE = 1e-4


@dataclass(frozen=True)
class Reading:
    """What `surprise` makes of a corpus."""

    scores: Floats
    explanations: Explanations
    readings: Readings
    lengths: Ints  # in characters

    @property
    def family_count(self) -> int:
        return self.readings.families.shape[1]

    def base(self, rows: Ints) -> Floats:
        """The score on a scale to which log-odds can be added."""
        return np.log(self.scores[rows].clip(min=0) + _LOWEST_SCORE)

    def traits(self, rows: Ints) -> Floats:
        """A row for each review. A column's values span about 1."""
        readings = self.readings
        return np.column_stack(
            [
                expit(readings.sentiment[rows] / 2),
                np.log1p(self.lengths[rows]) / 3 - 1.5,
                readings.style[rows, 1:3] / 2,
                np.sqrt(expit(readings.reason_anywhere[rows])),
                readings.families[rows],
                readings.meaning[rows] / np.iinfo(np.int8).max,
            ]
        )


def read_corpus(
    corpus: Corpus, weights: Weights, on_progress: Progress = ignore_progress
) -> Reading:
    texts = [review.text for review in corpus.reviews]
    readings = read_all(texts, weights, on_progress)
    scores, explanations = judge_readings(readings, corpus.venue, weights, on_progress)
    return Reading(scores, explanations, readings, np.fromiter(map(len, texts), np.int64))

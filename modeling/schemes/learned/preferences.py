"""What voters can prefer in a review, and how much they do.

Stored preferences rely on the traits' columns and their order.
"""

from dataclasses import dataclass

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.common.progress import Progress, ignore_progress
from modeling.reader import answers as column
from modeling.reader.reading import Reader
from modeling.schemes.surprise.judging import Verdicts, chance, judge
from modeling.text.corpus import Corpus

# The first columns. The meaning follows.
NAMED_TRAITS = (
    "praise",
    "length",
    "capitals",
    "problems",
    "competitors",
    "events and news",
    "striking language",
    "incidents",
)
_LOWEST_SCORE = 1e-4


@dataclass(frozen=True)
class Judged:
    """What `surprise` makes of a corpus."""

    verdicts: Verdicts
    texts: list[str]

    @property
    def has_words(self) -> np.ndarray:
        """Words that the reader could read."""
        return self.verdicts.scores >= 0

    def base(self, rows: Ints) -> Floats:
        """The score on a scale to which log-odds can be added."""
        return np.log(self.verdicts.scores[rows].clip(min=0) + _LOWEST_SCORE)

    def traits(self, rows: Ints) -> Floats:
        """A row for each review. A column's values span about 1."""
        highest = self.verdicts.highest[rows].astype(np.float64)
        texts = [self.texts[row] for row in rows.tolist()]
        return np.column_stack(
            [
                chance((highest[:, column.PRAISE] - highest[:, column.BLAME]) / 4),
                np.log1p(list(map(len, texts))) / 3 - 1.5,
                np.sqrt([sum(map(str.isupper, text)) / len(text) for text in texts]),
                np.sqrt(chance(highest[:, column.REASON])),
                np.sqrt(chance(highest[:, column.INCIDENT])),
                self.verdicts.vectors[rows] / np.iinfo(np.int8).max,
            ]
        )


def judge_corpus(corpus: Corpus, reader: Reader, on_progress: Progress = ignore_progress) -> Judged:
    texts = [review.text for review in corpus.reviews]
    return Judged(judge(texts, corpus.venue, reader, on_progress), texts)


@dataclass(frozen=True)
class Preferences:
    """Plain numbers, so that it is stored as JSON."""

    slope: float  # of the logarithm of the `surprise` score; always above 0
    weights: list[float]  # of each trait

    def appeal(self, base: Floats, traits: Floats) -> Floats:
        """The difference of two reviews' appeals is the log-odds of a vote for the first."""
        # Unlike BLAS, einsum sums every row in the same order.
        return self.slope * base + np.einsum("nd,d->n", traits, np.array(self.weights))

"""Judges graded reviews with weights that were fitted without them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from zlib import crc32

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.explanations import Explanations
from modeling.surprise.features import features_of
from modeling.surprise.judging import judge
from modeling.surprise.weights import Weights
from training.data import GRADED_CORPORA, Data, Example, Text
from training.fit import fit
from training.lexicon import count_texts

VENUE_FOLDS = 5


@dataclass(frozen=True)
class Fold:
    weights: Weights
    reviews: list[Text]  # all that were held out, graded or not
    examples: list[Example]

    @property
    def graded(self) -> list[Text]:
        return [example.review for example in self.examples]

    @property
    def grades(self) -> Ints:
        return np.array([example.grade for example in self.examples])

    def venues(self) -> Iterator[tuple[Text, Ints]]:
        """Each venue's first review, and the places of its examples."""
        graded = self.graded
        for _, places in groupby(range(len(graded)), lambda place: graded[place].venue):
            rows = np.array(list(places))
            yield graded[rows[0]], rows

    def judge(self, reviews: Sequence[Text]) -> tuple[Floats, Explanations]:
        venue = np.unique([review.venue for review in reviews], return_inverse=True)[1]
        return judge([review.text for review in reviews], venue, self.weights)

    def scores_within_corpus(self) -> Floats:
        """The graded reviews' scores when the ungraded ones are ranked too."""
        scores = dict(zip(self.reviews, self.judge(self.reviews)[0], strict=True))
        return np.array([scores[review] for review in self.graded])

    def baseline(self) -> Floats:
        """Log length plus negative sentiment, each standardised."""
        texts, lexicon = [review.text for review in self.graded], self.weights.lexicon
        features = features_of(count_texts(texts, lexicon), lexicon)
        blame = -features.for_grades(self.weights.heads.sentiment)[1]
        length = np.log1p(list(map(len, texts)))
        return blame / blame.std() + length / length.std()


def by_corpus(data: Data) -> list[Fold]:
    return [_fold(data, lambda review, name=name: review.corpus == name) for name in GRADED_CORPORA]


def by_venue(data: Data) -> list[Fold]:
    def part_of(review: Text) -> int | None:
        graded = review.corpus in GRADED_CORPORA
        return crc32(review.venue.encode()) % VENUE_FOLDS if graded else None

    return [
        _fold(data, lambda review, part=part: part_of(review) == part)
        for part in range(VENUE_FOLDS)
    ]


def used_in_design(review: Text) -> bool:
    """Features and thresholds were chosen by looking at this half of the venues only."""
    return crc32(review.venue.removeprefix(f"{review.corpus}/").encode()) % 2 == 0


def _fold(data: Data, held_out: Callable[[Text], bool]) -> Fold:
    test = data.where(held_out)
    weights = fit(data.where(lambda review: not held_out(review)))
    return Fold(weights, test.reviews, [example for example in test.examples if example.in_context])

"""What a scheme is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints
from modeling.common.errors import SchemeUnavailableError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.common.settings import RankSettings
from modeling.reader.reading import Reader
from modeling.samr.model import SamrModel
from modeling.samr.process import fit
from modeling.schemes.explanations import Explanations
from modeling.text.corpus import Corpus


@dataclass(frozen=True)
class Scores:
    review: Floats  # higher is more unexpected; NaN where the scheme has nothing to go on
    token: NDArray[np.float32] | None = None  # the word scores behind them, as Corpus.tokens
    topic: Ints | None = None  # the topic that each review was scored under
    explanations: Explanations | None = None


@dataclass
class Context:
    """A corpus and settings, with the fitted models that several schemes share."""

    corpus: Corpus
    settings: RankSettings
    on_progress: Progress = ignore_progress
    reader: Reader = field(default_factory=Reader)

    @cached_property
    def samr(self) -> SamrModel:
        topics = self.settings.topics
        self.require_words(topics, hint=" or the number of topics")
        usable = np.count_nonzero(self.corpus.lengths)
        if usable < topics:
            raise SchemeUnavailableError(
                f"only {counted(int(usable), 'review')} with a known word, too few for {topics} "
                "topics. Lower the number of topics."
            )
        return fit(self.corpus, self.settings, self._report_round)

    def _report_round(self, number: int, objective: float) -> None:
        rounds = self.settings.rounds
        message = f"Fitting SAMR: round {number} of {rounds}, objective {objective:,.0f}"
        self.on_progress(message, number / rounds)

    @property
    def fitted_samr(self) -> SamrModel | None:
        """The model, if a scheme has asked for it."""
        return self.__dict__.get("samr")

    def require_words(self, needed: int = 2, hint: str = "") -> None:
        found = len(self.corpus.vocabulary)
        if found < needed:
            raise SchemeUnavailableError(
                f"too little vocabulary. It needs {needed} different words that are seen at least "
                f"{counted(self.settings.min_count, 'time')} and are not stop words, and there "
                f"{'is' if found == 1 else 'are'} {found}. "
                + (
                    f"Lower the minimum count{hint}."
                    if self.settings.min_count > 1
                    else "Add reviews."
                )
            )

    def require_venues(self) -> None:
        """For schemes that compare a venue's words with those of the other venues."""
        if self.corpus.venue_count < 2:
            raise SchemeUnavailableError(
                "it compares each venue with the others, and there is only one venue."
            )

    def from_words(self, token_scores: Floats, topic: Ints | None = None) -> Scores:
        """Score each review by the mean or maximum over its known words."""
        known = self.corpus.lengths > 0
        starts = self.corpus.offsets[:-1][known]
        scores = np.full(len(known), np.nan)
        if self.settings.aggregate == "max":
            scores[known] = np.maximum.reduceat(token_scores, starts)
        else:
            scores[known] = np.add.reduceat(token_scores, starts) / self.corpus.lengths[known]
        return Scores(scores, token_scores.astype(np.float32), topic)


@dataclass(frozen=True)
class Named:
    """What schemes of reviews and of items have in common."""

    name: str
    label: str
    description: str


AnyScheme = TypeVar("AnyScheme", bound=Named)


@dataclass(frozen=True)
class Scheme(Named):
    score: Callable[[Context], Scores]
    outside: Callable[[], Mapping[str, float]] | None = None  # loads scores computed elsewhere
    exact: bool = False  # its scores may be tiny, so they are not rounded

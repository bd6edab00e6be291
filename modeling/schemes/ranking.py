"""From a scheme's scores to ranks within each venue."""

import gc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import TypeVar

import numpy as np

from modeling.common.arrays import Ints, offsets_of
from modeling.common.errors import SchemeUnavailableError
from modeling.common.memory import give_back_memory
from modeling.common.progress import Progress
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review
from modeling.reader import networks
from modeling.reader.reading import Reader
from modeling.schemes.base import AnyScheme, Context, Scheme, Scores
from modeling.text.corpus import Corpus, build_corpus
from modeling.text.language import stop_words_for

# Sums taken in another order differ in the last bits, which must not break a tie.
_SCORE_DECIMALS = 9
_LARGE_CORPUS = 200_000  # reviews
EXPLANATION_COLUMNS = "reasons", "polarity", "passage", "notable", "incident", "unread"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Ranking:
    scheme: str
    scores: Scores
    rank: Ints  # of each review in its venue; 1 is the most unexpected
    order: Ints  # the reviews by venue, then rank

    def score_list(self) -> list[float | None]:
        """Scores in `order`, with None for a review that has none."""
        ordered = self.scores.review[self.order]
        return np.where(np.isnan(ordered), np.array(None), ordered).tolist()

    def explanation_rows(self, corpus: Corpus) -> Iterator[tuple[str | bool | None, ...]]:
        """EXPLANATION_COLUMNS for each review in `order`; blank if the scheme has none."""
        found = self.scores.explanations
        if found is None:
            return repeat(("", "", "", None, "", None), len(self.order))
        return found.rows(self.order, (corpus.reviews[place].text for place in self.order.tolist()))


def _make_room(reviews: int) -> None:
    """The networks hold 230 MB. Beside a large corpus, loading them again is the smaller cost."""
    if reviews >= _LARGE_CORPUS:
        networks.network.cache_clear()
        gc.collect()
        give_back_memory()


def prepare(
    reviews: Sequence[Review], settings: RankSettings, reader: Reader | None = None
) -> Context:
    _make_room(len(reviews))
    stop_words = settings.stop_words
    if stop_words is None:
        stop_words = stop_words_for([review.text for review in reviews])
    corpus = build_corpus(reviews, stop_words=stop_words, min_count=settings.min_count)
    return Context(corpus, settings, reader=reader or Reader())


def rank_reviews(context: Context, scheme: Scheme) -> Ranking:
    _make_room(len(context.corpus.reviews))
    try:
        raw = scheme.score(context)
        # The sum turns -0.0 into 0.0.
        review = (raw.review if scheme.exact else np.round(raw.review, _SCORE_DECIMALS)) + 0.0
        # Explanations are worth having even where there is nothing to order.
        if not raw.explanations and len(review) > 1 and np.nanmin(review) == np.nanmax(review):
            raise SchemeUnavailableError("it gives them all the same score.")
    except SchemeUnavailableError as error:
        raise SchemeUnavailableError(f"{scheme.name} cannot rank these reviews: {error}") from None

    venue = context.corpus.venue
    # The sort is stable and puts NaN last, so ties keep the corpus's canonical order.
    order = np.lexsort((-review, venue))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - offsets_of(np.bincount(venue))[venue] + 1
    return Ranking(scheme.name, replace(raw, review=review), rank, order)


def try_each(
    schemes: Sequence[AnyScheme],
    rank: Callable[[AnyScheme, Progress], Result],
    on_progress: Progress,
) -> tuple[list[Result], dict[str, str]]:
    """The rankings, and by name the reason of each scheme that could not give one."""
    rankings: list[Result] = []
    unavailable: dict[str, str] = {}

    def report(message: str, share: float) -> None:
        on_progress(message, (len(rankings) + len(unavailable) + share) / len(schemes))

    for scheme in schemes:
        report(f"Ranking by {scheme.label}", 0)
        try:
            rankings.append(rank(scheme, report))
        except SchemeUnavailableError as error:
            unavailable[scheme.name] = str(error)
    return rankings, unavailable

"""`rank` and `pairs`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, NamedTuple, Unpack, get_args

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted, decimal, percent
from modeling.common.settings import PairSettings
from modeling.evaluation.disagreement import choose_pairs
from modeling.files.reviews import venues_of
from modeling.files.writing import Row
from modeling.schemes import DEFAULT_SCHEME
from modeling.schemes.base import Context, Scheme
from modeling.schemes.ranking import Ranking, prepare, rank_reviews
from modeling.text.corpus import Corpus
from modeling.text.language import stop_words_among
from samr_platform.library.calls import Call
from samr_platform.library.schemes import (
    RankOptions,
    RunOptions,
    Schemes,
    rank_settings,
    review_schemes,
)
from samr_platform.library.sources import Source
from samr_platform.library.tables import Table

Sampling = Literal["extreme", "random"]
SAMPLINGS = get_args(Sampling)
_TOPIC_WORDS = 10


class RankedReview(NamedTuple):
    venue_id: str
    venue_name: str
    category: str
    review_id: str
    scheme: str
    rank: int  # 1 is the most unexpected in its venue
    score: float | None
    text: str
    # These six are filled by `surprise` alone.
    reasons: str
    polarity: str
    passage: str
    notable: bool | None
    incident: str
    unread: bool | None
    stars: float | None
    date: str | None  # YYYY-MM-DD


class Pair(NamedTuple):
    """scheme_a ranks review_a higher, and scheme_b review_b."""

    pair: int
    venue_id: str
    venue_name: str
    category: str
    spearman: float
    rank_gap: float
    scheme_a: str
    review_a: str
    text_a: str
    scheme_b: str
    review_b: str
    text_b: str


class Topic(NamedTuple):
    topic: int  # from 1
    reviews: int  # for which it is the most probable
    top_words: str  # those that it raises most, as in the first paper's Table 5
    typical_words: str  # weighted by how often it uses them


class Rankings(Table[RankedReview]):
    topics: Table[Topic]  # SAMR's, if a scheme fitted it


class PairOptions(RunOptions, total=False):
    venues: int
    pairs_per_venue: int
    min_reviews: int


def rank(
    reviews: Source, scheme: Schemes | None = None, **options: Unpack[RankOptions]
) -> Rankings:
    """Rank each venue's reviews, most unexpected first: a row for each review and scheme.

    `reviews` is a path, a list of dicts or a data frame. `scheme` is a name (by default
    "surprise"), a function that scores a table of reviews, or a list of these. The options are
    those of `samr rank`, such as `topics=10` or `columns={"text": "Body"}`.
    """
    with Call(options, RankOptions) as call:
        context, rankings = _rankings(call, reviews, review_schemes(call, scheme, DEFAULT_SCHEME))
    ranked = Rankings(RankedReview, _RankedRows(context.corpus, rankings, call.days), call.notes)
    ranked.topics = Table(Topic, list(_topics(context)))
    return ranked


def _topics(context: Context) -> Iterator[Topic]:
    if not (model := context.fitted_samr):
        return
    word = context.corpus.vocabulary.__getitem__
    sizes = np.bincount(model.topic, minlength=context.settings.topics).tolist()
    for topic, size in enumerate(sizes):
        top = [place for place, _ in model.top_words(topic, _TOPIC_WORDS)]
        typical = model.typical_words(topic, _TOPIC_WORDS)
        yield Topic(topic + 1, size, " ".join(map(word, top)), " ".join(map(word, typical)))


def pairs(
    reviews: Source,
    schemes: Schemes,
    *,
    sampling: Sampling = "extreme",
    **options: Unpack[PairOptions],
) -> Table[Pair]:
    """The pairs of reviews that two schemes order oppositely, as a study would show them.

    "extreme" takes the widest disagreements, and "random" a sample drawn by `seed`. The other
    options are those of `rank`, with `venues`, `pairs_per_venue` and `min_reviews`.
    """
    with Call(options, PairOptions) as call:
        settings, chosen = call.settings(PairSettings), review_schemes(call, schemes, None)
        if len(chosen) != 2:
            raise InputError("Choose two different schemes.")
        if sampling not in SAMPLINGS:
            raise InputError(f"sampling must be {' or '.join(SAMPLINGS)}, not {sampling!r}.")
        context, (a, b) = _rankings(call, reviews, chosen)
        corpus = context.corpus
        ordered = [corpus.reviews[place] for place in a.order.tolist()]
        random = np.random.default_rng(call.options.get("seed", 0))
        selection = choose_pairs(
            corpus.venue,
            a.scores.review[a.order],
            b.scores.review[a.order],
            lambda places: [ordered[place].text for place in places],
            settings,
            sample_by=random if sampling == "random" else None,
        )
        call.note(
            f"Chose {counted(len(selection.pairs), 'pair')}. The mean Spearman ρ of their venues "
            f"is {decimal(selection.mean_spearman)}. {selection.shortfall}".strip()
        )
    venues = venues_of(ordered)
    rows = [
        (
            *(number, *venues[pair.venue], pair.spearman, pair.rank_gap),
            *(a.scheme, ordered[pair.review_a].review_id, ordered[pair.review_a].text),
            *(b.scheme, ordered[pair.review_b].review_id, ordered[pair.review_b].text),
        )
        for number, pair in enumerate(selection.pairs, start=1)
    ]
    return Table(Pair, rows, call.notes)


def _rankings(call: Call, reviews: Source, schemes: list[Scheme]) -> tuple[Context, list[Ranking]]:
    settings, read = rank_settings(call), call.reviews(reviews)
    if settings.stop_words is None:
        settings = replace(settings, stop_words=stop_words_among(call.languages))
    context = prepare(read, settings)
    context.on_progress, corpus = call.progress, context.corpus
    rankings = [rank_reviews(context, scheme) for scheme in schemes]
    if model := context.fitted_samr:
        sparsity = model.sparsity()
        call.note(
            f"SAMR: objective {model.objective[-1]:,.0f} after "
            f"{counted(len(model.objective), 'round')}; sparsity "
            f"{percent(sparsity['topic_word'])} (topic words), "
            f"{percent(sparsity['venue_word'])} (venue words)."
        )
    for ranking in rankings:
        unscored = int(np.isnan(ranking.scores.review).sum())
        call.note(
            f"Ranked {counted(len(corpus.reviews), 'review')} of "
            f"{counted(corpus.venue_count, 'venue')} by {ranking.scheme}."
            + (f" Last, for want of a score: {unscored:,}." if unscored else "")
        )
    return context, rankings


@dataclass(frozen=True)
class _RankedRows:
    corpus: Corpus
    rankings: list[Ranking]
    days: Mapping[str, str]

    def __len__(self) -> int:
        return len(self.corpus.reviews) * len(self.rankings)

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(map(self._rows_of, self.rankings))

    def _rows_of(self, ranking: Ranking) -> Iterator[Row]:
        reviews, venues = self.corpus.reviews, venues_of(self.corpus.reviews)
        ordered = map(reviews.__getitem__, ranking.order.tolist())
        ranks, scheme, days = ranking.rank[ranking.order].tolist(), ranking.scheme, self.days
        scores, why = ranking.score_list(), ranking.explanation_rows(self.corpus)
        rows = zip(self.corpus.venue.tolist(), ordered, ranks, scores, why, strict=True)
        for venue, review, place, score, explanation in rows:
            ranked = review.review_id, scheme, place, score, review.text
            yield venues[venue] + ranked + explanation + (review.stars, days.get(review.review_id))

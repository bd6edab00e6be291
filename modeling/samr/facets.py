"""The three factors of the SAMR likelihood, each with its counts, its step and its objective.

With topics fixed the factors share no parameter. Each step maximises a bound that touches the
objective at the current parameters, so the objective never falls and there is no learning rate.
Sums avoid BLAS, whose result can depend on its number of threads.
"""

from typing import NamedTuple

import numpy as np

from modeling.common.arrays import Floats, Ints, offsets_of
from modeling.samr import kernels
from modeling.samr.threads import Threads
from modeling.text.corpus import Corpus

# An empty topic's optimum is at minus infinity.
_EMPTY_TOPIC_REVIEWS = 1e-9


class _Factor:
    """Rows of topic counts, each row with one base and a gain for every topic."""

    def __init__(self, row_totals: Ints, topics: int, penalty: float, threads: Threads) -> None:
        self.penalty, self.threads = penalty, threads
        self.totals = row_totals.astype(np.float64)
        self.counts = np.zeros((len(row_totals), topics))
        self.base = np.maximum(self.totals, 1) / self.totals.sum()
        self.gain = np.ones_like(self.counts)

    def _fit_rows(self, exposure: Floats, rows: int) -> None:
        arguments = self.counts, np.atleast_2d(exposure), self.penalty, self.base, self.gain
        self.threads.run(kernels.fit_rows, rows, *arguments)

    def _deviation_total(self, start: Ints, stop: Ints, counts: Floats, gains: Floats) -> float:
        terms = np.empty(len(start))
        arguments = start, stop, counts, gains, self.penalty, terms
        self.threads.run(kernels.deviation_terms, len(start), *arguments)
        return float(terms.sum())

    def _gain_total(self) -> float:
        edges = np.arange(0, self.gain.size + 1, self.gain.shape[1])
        return self._deviation_total(edges[:-1], edges[1:], self.counts.ravel(), self.gain.ravel())


class _ReviewFactor(_Factor):
    """One that counts each review in one row. It is small, and keeps to one thread."""

    def __init__(self, row: Ints, rows: int, topics: int, penalty: float) -> None:
        super().__init__(np.bincount(row, minlength=rows), topics, penalty, Threads(1))
        self.row = row

    def count(self, topic: Ints) -> None:
        self.counts.fill(0)
        kernels.count_reviews(self.row, topic, self.counts)


class TopicGivenUser(_ReviewFactor):
    """p(k | u), from η0 and ηUSER. The last row pools the reviews of users who never deviate."""

    def __init__(self, row: Ints, rows: int, topics: int, penalty: float) -> None:
        super().__init__(row, rows, topics, penalty)
        self.topic_base = np.full(topics, 1 / topics)
        self.base = self.totals.copy()

    def _normaliser(self) -> Floats:
        return np.einsum("uk,k->u", self.gain, self.topic_base)

    def step(self) -> None:
        exposure = np.einsum("uk,u->k", self.gain, self.totals / self._normaliser())
        reviews = np.maximum(np.einsum("uk->k", self.counts), _EMPTY_TOPIC_REVIEWS)
        self.topic_base = reviews / exposure
        self._fit_rows(self.topic_base, len(self.gain) - 1)

    def objective(self) -> float:
        background = (np.einsum("uk->k", self.counts) * np.log(self.topic_base)).sum()
        normalisers = (self.totals * np.log(self._normaliser())).sum()
        return float(background + self._gain_total() - normalisers)


class VenueGivenTopic(_ReviewFactor):
    """p(v | k), from θ0 and θTOPIC."""

    def _normaliser(self) -> Floats:
        return np.einsum("vk,v->k", self.gain, self.base)

    def odds(self) -> Floats:
        """p(v | k) up to a factor for each venue."""
        return self.gain / self._normaliser()

    def step(self) -> None:
        self._fit_rows(np.einsum("vk->k", self.counts) / self._normaliser(), len(self.gain))

    def objective(self) -> float:
        background = (self.totals * np.log(self.base)).sum()
        normalisers = (np.einsum("vk->k", self.counts) * np.log(self._normaliser())).sum()
        return float(background + self._gain_total() - normalisers)


class VenueGains(NamedTuple):
    """The non-zero part of φVENUE. Venue v owns the entries start[v]:stop[v]."""

    start: Ints
    stop: Ints
    words: Ints
    gains: Floats
    counts: Floats  # the venue's uses of each word

    def with_room(self, room: Ints) -> "VenueGains":
        """Empty. It takes over these arrays if they are long enough, as new memory is slow."""
        offsets, words, gains, counts = offsets_of(room), self.words, self.gains, self.counts
        if offsets[-1] > len(words):
            size = offsets[-1] * 5 // 4
            words, gains, counts = np.empty(size, np.int64), np.empty(size), np.empty(size)
        return VenueGains(offsets[:-1], offsets[:-1].copy(), words, gains, counts)


class WordGivenTopicAndVenue(_Factor):
    """p(w | k, v), from φ0, φTOPIC and φVENUE. No venues × words array is ever built."""

    def __init__(self, corpus: Corpus, topics: int, penalty: float, threads: Threads) -> None:
        super().__init__(np.bincount(corpus.tokens), topics, penalty, threads)
        self.corpus, used, venues = corpus, corpus.venue_words, corpus.venue_count
        self.venue_tokens = np.zeros((venues, topics))
        edges = np.zeros(venues, np.int64)
        self.venue_gains = VenueGains(edges, edges, edges[:0], np.empty(0), np.empty(0))
        self.weight = np.empty_like(self.gain)
        self.normaliser = np.empty_like(self.venue_tokens)
        self._often_used = np.bincount(used.venue[used.count > penalty], minlength=venues)
        self._exposure = np.empty_like(self.gain)
        self._peak = np.empty_like(self.base)
        self._refresh_weights()

    def count(self, topic: Ints) -> None:
        corpus, tables = self.corpus, (self.venue_tokens, self.counts)
        for table in tables:
            table.fill(0)
        kernels.count_tokens(corpus.offsets, corpus.tokens, corpus.venue, topic, *tables)

    def step(self, *, hold_venues: bool) -> None:
        rate = self.venue_tokens / self.normaliser
        kernels.expose_words(rate, *self.venue_gains[:4], self._exposure)
        self._fit_rows(self._exposure, len(self.gain))
        self._refresh_weights()
        if not hold_venues:
            self._fit_venue_gains()
            self._refresh_normaliser()

    def objective(self) -> float:
        start, stop, _, gains, counts = self.venue_gains
        venue_total = self._deviation_total(start, stop, counts, gains)
        background = (self.totals * np.log(self.base)).sum()
        used = np.flatnonzero(self.venue_tokens > 0)  # most venues have few of the topics
        normalisers = (self.venue_tokens.take(used) * np.log(self.normaliser.take(used))).sum()
        return float(background + self._gain_total() + venue_total - normalisers)

    def _refresh_weights(self) -> None:
        arguments = self.base, self.gain, self.weight, self._peak
        self.threads.run(kernels.weigh_words, len(self.base), *arguments)
        self._weight_totals = np.einsum("wk->k", self.weight)
        self._refresh_normaliser()

    def _refresh_normaliser(self) -> None:
        gains = self.venue_gains
        arguments = self.weight, self._weight_totals, *gains[:4], self.normaliser
        self.threads.run(kernels.normalise_venues, offsets_of(gains.stop - gains.start), *arguments)

    def _fit_venue_gains(self) -> None:
        rate = self.venue_tokens / self.normaliser
        # A word's expected count at a venue is at most the venue's total rate times its peak.
        least_peak = self.penalty / np.maximum(np.einsum("vk->v", rate), 1e-300)
        heavy = np.flatnonzero(self._peak > least_peak.min())
        heavy = heavy[np.argsort(-self._peak[heavy], kind="stable")]
        heavy_counts = np.searchsorted(-self._peak[heavy], -least_peak)

        room, used = heavy_counts + self._often_used, self.corpus.venue_words
        self.venue_gains = self.venue_gains.with_room(room)
        self.threads.run(
            kernels.fit_venue_words,
            offsets_of(room) + used.offsets,
            rate,
            self.weight,
            heavy,
            np.ascontiguousarray(self.weight[heavy].T),
            heavy_counts,
            used.offsets,
            used.word,
            used.count,
            self.penalty,
            *self.venue_gains,
        )

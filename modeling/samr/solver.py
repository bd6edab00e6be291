"""Fits SAMR by stochastic EM (section 3.1.3), with closed-form steps in place of ISTA."""

from collections.abc import Callable

import numpy as np

from modeling.common.arrays import Floats, Ints, offsets_of, rows_of
from modeling.common.settings import RankSettings
from modeling.samr import kernels
from modeling.samr.facets import TopicGivenUser, VenueGivenTopic, WordGivenTopicAndVenue
from modeling.samr.model import SamrModel
from modeling.samr.threads import Threads
from modeling.text.corpus import ANONYMOUS, Corpus

# Topics are drawn again after each round, so only the last M-step is worth running to the end.
_SWEEPS_IN_LAST_ROUND = 10
# φVENUE stays at zero while topics form. Left free, it takes each venue's words before any topic
# can, and the fit ends with vaguer topics and a lower objective.
_HELD_SHARE_OF_ROUNDS = 0.4


class Solver:
    """The parameters of one fit, with its E-step and M-step."""

    def __init__(self, corpus: Corpus, *, topics: int, penalty: float, threads: Threads) -> None:
        self.corpus, self.threads = corpus, threads
        reviews_by_user = np.bincount(corpus.user[corpus.user != ANONYMOUS])
        # A gradient in ηUSER is at most the user's review count, so up to the penalty it stays 0.
        deviating = reviews_by_user > penalty
        pooled_row = int(deviating.sum())
        self._row_of_user = np.where(deviating, np.cumsum(deviating) - 1, pooled_row)
        self._user_row = np.append(self._row_of_user, pooled_row)[corpus.user]

        shared = topics, float(penalty), threads
        self.users = TopicGivenUser(np.bincount(self._user_row, minlength=pooled_row + 1), *shared)
        self.venues = VenueGivenTopic(np.bincount(corpus.venue), *shared)
        self.words = WordGivenTopicAndVenue(np.bincount(corpus.tokens), corpus.venue_words, *shared)
        self._reviews = corpus.offsets, corpus.tokens, self._user_row, corpus.venue

    def set_topics(self, topic: Ints) -> None:
        counts = self.users.counts, self.venues.counts, self.words.venue_tokens, self.words.counts
        for table in counts:
            table.fill(0)
        kernels.count_topics(*self._reviews, topic, *counts)

    def sweep(self, *, hold_venues: bool = False) -> None:
        self.users.step()
        self.venues.step()
        self.words.step(hold_venues=hold_venues)

    def objective(self) -> float:
        return self.users.objective() + self.venues.objective() + self.words.objective()

    def draw_topics(self, uniform: Floats) -> Ints:
        topic = np.empty(len(self.corpus.venue), np.int64)
        self.threads.run(
            kernels.assign_topics,
            self.corpus.offsets + 2 * np.arange(len(topic) + 1),
            *self._reviews,
            self.users.odds(),
            self.venues.odds(),
            self.words.weight,
            1 / self.words.normaliser,
            uniform,
            topic,
        )
        return topic

    def model(self, objective: list[float]) -> SamrModel:
        start, stop, words, gains = self.words.venue_gains
        offsets = offsets_of(stop - start)
        venue = rows_of(offsets)
        entries = np.arange(len(venue)) + (start - offsets[:-1])[venue]
        keys = venue * len(self.corpus.vocabulary) + words[entries]
        order = np.argsort(keys)
        user_gains = self.users.gain[self._row_of_user]  # the largest table, so not copied again
        return SamrModel(
            eta_background=np.log(self.users.topic_base),
            eta_user=np.log(user_gains, out=user_gains),
            theta_background=np.log(self.venues.base),
            theta_topic=np.log(self.venues.gain).T,
            phi_background=np.log(self.words.base),
            phi_topic=np.log(self.words.gain).T,
            phi_venue_keys=keys[order],
            phi_venue_values=np.log(gains[entries[order]]),
            topic=self.draw_topics(np.empty(0)),
            objective=np.array(objective),
        )


def fit_samr(
    corpus: Corpus,
    settings: RankSettings,
    *,
    on_round: Callable[[int, float], None] | None = None,
    thread_count: int | None = None,
) -> SamrModel:
    """Fit the model. `on_round(number, objective)` may raise to stop the fit."""
    random = np.random.default_rng(settings.seed)
    reviews = len(corpus.reviews)
    objective: list[float] = []
    with Threads(thread_count) as threads:
        solver = Solver(corpus, topics=settings.topics, penalty=settings.penalty, threads=threads)
        solver.set_topics(random.integers(settings.topics, size=reviews))
        solver.sweep(hold_venues=True)
        for number in range(1, settings.rounds + 1):
            solver.set_topics(solver.draw_topics(random.random(reviews)))
            for _ in range(_SWEEPS_IN_LAST_ROUND if number == settings.rounds else 1):
                solver.sweep(hold_venues=number <= _HELD_SHARE_OF_ROUNDS * settings.rounds)
            objective.append(solver.objective())
            if on_round:
                on_round(number, objective[-1])
        return solver.model(objective)

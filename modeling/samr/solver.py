"""Fits SAMR by stochastic EM (section 3.1.3), with closed-form steps in place of ISTA."""

from collections.abc import Callable

import numpy as np

from modeling.common.arrays import Floats, Ints, offsets_of, rows_of
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review
from modeling.samr import kernels
from modeling.samr.facets import TopicGivenUser, VenueGivenTopic, WordGivenTopicAndVenue
from modeling.samr.model import SamrModel
from modeling.samr.threads import Threads
from modeling.text.corpus import ANONYMOUS, Corpus, build_corpus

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
        user_row = np.append(self._row_of_user, pooled_row)[corpus.user]

        self.users = TopicGivenUser(user_row, pooled_row + 1, topics, float(penalty))
        self.venues = VenueGivenTopic(corpus.venue, corpus.venue_count, topics, float(penalty))
        self.words = WordGivenTopicAndVenue(corpus, topics, float(penalty), threads)
        self._work_before = corpus.offsets + 2 * np.arange(len(corpus.offsets))  # of each review

    def update(self, topic: Ints, *, sweeps: int = 1, hold_venues: bool = False) -> float:
        """The M-step, which returns the objective. The small factors go beside the large one."""

        def update_small(factor: TopicGivenUser | VenueGivenTopic) -> float:
            factor.count(topic)
            for _ in range(sweeps):
                factor.step()
            return factor.objective()

        small = self.threads.start(lambda: update_small(self.users) + update_small(self.venues))
        self.words.count(topic)
        for _ in range(sweeps):
            self.words.step(hold_venues=hold_venues)
        return self.words.objective() + small()

    def draw_topics(self, uniform: Floats) -> Ints:
        topic = np.empty(len(self.corpus.venue), np.int64)
        self.threads.run(
            kernels.assign_topics,
            self._work_before,
            self.corpus.offsets,
            self.corpus.tokens,
            self.users.row,
            self.venues.row,
            self.users.gain,
            self.venues.odds() * self.users.topic_base,
            self.words.weight,
            1 / self.words.normaliser,
            uniform,
            topic,
        )
        return topic

    def model(self, objective: list[float]) -> SamrModel:
        start, stop, words, gains, _ = self.words.venue_gains
        offsets = offsets_of(stop - start)
        venue = rows_of(offsets)
        entries = np.arange(len(venue)) + (start - offsets[:-1])[venue]
        keys = venue * len(self.corpus.vocabulary) + words[entries]
        order = np.argsort(keys)
        return SamrModel(
            eta_background=np.log(self.users.topic_base),
            eta_user_rows=np.log(self.users.gain),
            row_of_user=self._row_of_user,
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
    reviews = len(corpus.venue)
    objective: list[float] = []
    with Threads(thread_count) as threads:
        solver = Solver(corpus, topics=settings.topics, penalty=settings.penalty, threads=threads)
        solver.update(random.integers(settings.topics, size=reviews), hold_venues=True)
        for number in range(1, settings.rounds + 1):
            topic = solver.draw_topics(random.random(reviews))
            sweeps = _SWEEPS_IN_LAST_ROUND if number == settings.rounds else 1
            held = number <= _HELD_SHARE_OF_ROUNDS * settings.rounds
            objective.append(solver.update(topic, sweeps=sweeps, hold_venues=held))
            if on_round:
                on_round(number, objective[-1])
        return solver.model(objective)


def load_kernels() -> None:
    """By a tiny fit, as numba loads each one at its first call."""
    reviews = [Review("cold soup", venue_id="a"), Review("warm beer", venue_id="b")]
    corpus = build_corpus(reviews, stop_words=frozenset(), min_count=1)
    fit_samr(corpus, RankSettings(topics=2, rounds=1))

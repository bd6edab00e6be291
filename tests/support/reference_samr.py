"""SAMR as the paper writes it: dense arrays, gradients (eq. 3-9, corrected) and ISTA.

It shares no code with the product's solver, which the tests and the benchmarks check against it.
"""

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

DEVIATIONS = ("eta_user", "theta_topic", "phi_topic", "phi_venue")


class DenseSamr:
    def __init__(self, corpus, topics, penalty, dtype=np.float64):
        self.corpus, self.topics, self.penalty, self.dtype = corpus, topics, penalty, dtype
        self.users, self.venues = corpus.user.max() + 1, corpus.venue.max() + 1
        self.words = len(corpus.vocabulary)
        self.token_review = np.repeat(np.arange(len(corpus.venue)), np.diff(corpus.offsets))
        self.token_venue = corpus.venue[self.token_review]
        self.d_vw = self._count((self.venues, self.words), self.token_venue, corpus.tokens)

    def _count(self, shape, *indices):
        table = np.zeros(shape, self.dtype)
        np.add.at(table, indices, 1)
        return table

    def start(self):
        """Backgrounds at the log frequencies, and no deviations."""
        facets = {
            "eta_background": np.zeros(self.topics),
            "eta_user": np.zeros((self.users, self.topics)),
            "theta_background": np.log(np.bincount(self.corpus.venue) / len(self.corpus.venue)),
            "theta_topic": np.zeros((self.topics, self.venues)),
            "phi_background": np.log(np.bincount(self.corpus.tokens) / len(self.corpus.tokens)),
            "phi_topic": np.zeros((self.topics, self.words)),
            "phi_venue": np.zeros((self.venues, self.words)),
        }
        return {name: facet.astype(self.dtype) for name, facet in facets.items()}

    def facets_of(self, model):
        facets = {name: getattr(model, name) for name in self.start() if name != "phi_venue"}
        facets["phi_venue"] = np.zeros((self.venues, self.words))
        facets["phi_venue"].flat[model.phi_venue_keys] = model.phi_venue_values
        return facets

    def _user_logits(self, p):
        # One more row, without deviations, for reviews whose user is -1.
        return p["eta_background"] + np.vstack([p["eta_user"], np.zeros(self.topics, self.dtype)])

    def log_joint(self, p):
        """log p(topic, venue, words | user) for every review and topic."""
        corpus, tokens = self.corpus, self.corpus.tokens
        word_logits = p["phi_background"] + p["phi_topic"]
        normaliser = np.exp(p["phi_venue"]) @ np.exp(word_logits).T
        by_token = (
            word_logits.T[tokens]
            + p["phi_venue"][self.token_venue, tokens][:, None]
            - np.log(normaliser)[self.token_venue]
        )
        joint = log_softmax(self._user_logits(p), axis=1)[corpus.user].astype(np.float64)
        joint += log_softmax(p["theta_background"] + p["theta_topic"], axis=1).T[corpus.venue]
        np.add.at(joint, self.token_review, by_token)
        return joint

    def log_likelihood(self, p, topic):
        return self.log_joint(p)[np.arange(len(topic)), topic].sum()

    def cost(self, p):
        return self.penalty * sum(np.abs(p[name]).sum(dtype=np.float64) for name in DEVIATIONS)

    def objective(self, p, topic):
        return self.log_likelihood(p, topic) - self.cost(p)

    def marginal_objective(self, p):
        """The penalised likelihood with topics summed out, which favours no one sample of them."""
        return logsumexp(self.log_joint(p), axis=1).sum() - self.cost(p)

    def counts(self, topic):
        token_topic = topic[self.token_review]
        return (
            self._count((self.users + 1, self.topics), self.corpus.user, topic),
            self._count((self.topics, self.venues), topic, self.corpus.venue),
            self._count((self.topics, self.venues), token_topic, self.token_venue),
            self._count((self.topics, self.words), token_topic, self.corpus.tokens),
        )

    def gradients(self, p, counts):
        n_uk, m_kv, d_kv, d_kw = counts
        users = n_uk - n_uk.sum(1, keepdims=True) * softmax(self._user_logits(p), axis=1)
        venue_given_topic = softmax(p["theta_background"] + p["theta_topic"], axis=1)
        venues = m_kv - m_kv.sum(1, keepdims=True) * venue_given_topic
        by_topic, by_venue = np.exp(p["phi_background"] + p["phi_topic"]), np.exp(p["phi_venue"])
        rate = d_kv / (by_topic @ by_venue.T)
        topic_words = d_kw - by_topic * (rate @ by_venue)
        return {
            "eta_background": users.sum(0),
            "eta_user": users[:-1],
            "theta_background": venues.sum(0),
            "theta_topic": venues,
            "phi_background": topic_words.sum(0),
            "phi_topic": topic_words,
            "phi_venue": self.d_vw - by_venue * (rate.T @ by_topic),
        }

    def ista(self, p, topic, steps, rate):
        counts, threshold = self.counts(topic), self.penalty * rate
        for _ in range(steps):
            p = {name: p[name] + rate * slope for name, slope in self.gradients(p, counts).items()}
            for name in DEVIATIONS:
                p[name] -= np.clip(p[name], -threshold, threshold)
        return p

    def fit(self, seed, rounds=25, steps=50, rate=2e-4):
        """The paper's schedule. Returns the facets and the last sample of topics."""
        random = np.random.default_rng(seed)
        topic = random.integers(self.topics, size=len(self.corpus.venue))
        p = self.ista(self.start(), topic, steps, rate)
        for _ in range(rounds):
            joint = self.log_joint(p)
            topic = (joint + random.gumbel(size=joint.shape)).argmax(1)
            p = self.ista(p, topic, steps, rate)
        return p, topic

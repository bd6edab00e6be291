"""A fitted SAMR model: the seven facets of the paper's Table 2, in log space."""

from dataclasses import dataclass

import numpy as np

from modeling.common.arrays import Floats, Ints, SmallInts


@dataclass(frozen=True)
class SamrModel:
    eta_background: Floats  # topics
    # Most users have too few reviews to deviate, so they share one row of ηUSER.
    eta_user_rows: Floats  # rows × topics
    row_of_user: Ints
    theta_background: Floats  # venues
    theta_topic: Floats  # topics × venues
    phi_background: Floats  # words
    phi_topic: Floats  # topics × words
    # φVENUE is almost all zeros, so only the rest is kept, at sorted keys venue·words + word.
    phi_venue_keys: Ints
    phi_venue_values: Floats
    topic: Ints  # each review's most probable topic
    objective: Floats  # the penalised log likelihood after each round

    @property
    def eta_user(self) -> Floats:
        """Users × topics."""
        return self.eta_user_rows[self.row_of_user]

    def phi_venue(self, venue: Ints | SmallInts, word: Ints | SmallInts) -> Floats:
        keys = np.asarray(venue, np.int64) * len(self.phi_background) + word
        if not len(self.phi_venue_keys):
            return np.zeros(keys.shape)
        places = np.searchsorted(self.phi_venue_keys, keys).clip(max=len(self.phi_venue_keys) - 1)
        return np.where(self.phi_venue_keys[places] == keys, self.phi_venue_values[places], 0.0)

    def sparsity(self) -> dict[str, float]:
        """The share of each deviation facet that is exactly zero."""
        venue_cells = len(self.theta_background) * len(self.phi_background)
        dense = {
            "topic_word": self.phi_topic,
            "topic_venue": self.theta_topic,
            "user_topic": self.eta_user,
        }
        return {"venue_word": 1 - len(self.phi_venue_keys) / venue_cells} | {
            name: float(np.mean(facet == 0)) for name, facet in dense.items() if facet.size
        }

    def top_words(self, topic: int, count: int) -> list[tuple[int, float]]:
        """The words that deviate most upwards in a topic, as in the paper's Table 5."""
        raised = np.flatnonzero(self.phi_topic[topic] > 0)
        best = raised[np.argsort(-self.phi_topic[topic, raised], kind="stable")[:count]]
        return [(word, float(self.phi_topic[topic, word])) for word in best.tolist()]

    def typical_words(self, topic: int, count: int) -> list[int]:
        """The raised words weighted by how often the topic uses them. Top words are often rare."""
        raised = np.flatnonzero(self.phi_topic[topic] > 0)
        deviations = self.phi_topic[topic, raised]
        weighted = deviations * np.exp(self.phi_background[raised] + deviations)
        return raised[np.argsort(-weighted, kind="stable")[:count]].tolist()

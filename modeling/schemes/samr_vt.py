"""SAMR(vt), the paper's eq. 12, with each review under its most probable topic."""

import numpy as np

from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.samr_v import venue_deviations


def score(context: Context) -> Scores:
    corpus, model = context.corpus, context.samr
    topic_deviations = model.phi_topic[np.repeat(model.topic, corpus.lengths), corpus.tokens]
    return context.from_words(venue_deviations(context) - topic_deviations, model.topic)


SCHEME = Scheme(
    "samr-vt",
    "SAMR(vt)",
    "Words special to this venue, less what the review's own topic explains.",
    score,
)

"""SAMR(vt), the paper's eq. 12, with each review under its most probable topic."""

import numpy as np

from modeling.common.arrays import row_blocks
from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.samr_v import venue_deviations


def score(context: Context) -> Scores:
    corpus, model = context.corpus, context.samr
    deviations = venue_deviations(context)
    topic = np.repeat(model.topic.astype(np.int16), corpus.lengths)
    for rows in row_blocks(len(topic)):
        deviations[rows] -= model.phi_topic[topic[rows], corpus.tokens[rows]]
    return context.from_words(deviations, model.topic)


SCHEME = Scheme(
    "samr-vt",
    "SAMR(vt)",
    "Words special to this venue, less what the review's own topic explains.",
    score,
)

"""SAMR(v), the paper's eq. 13."""

import numpy as np

from modeling.common.arrays import Floats, row_blocks
from modeling.schemes.base import Context, Scheme, Scores


def venue_deviations(context: Context) -> Floats:
    """φVENUE for every token."""
    used, model = context.corpus.venue_words, context.samr
    deviations = np.empty(len(used.word))
    for rows in row_blocks(len(deviations)):
        deviations[rows] = model.phi_venue(used.venue[rows], used.word[rows])
    return deviations[used.entry_of_token]


def score(context: Context) -> Scores:
    context.require_venues()
    return context.from_words(venue_deviations(context), context.samr.topic)


SCHEME = Scheme(
    "samr-v", "SAMR(v)", "Words that this venue draws more often than its topics explain.", score
)

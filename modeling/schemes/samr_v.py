"""SAMR(v), the paper's eq. 13."""

from modeling.common.arrays import Floats
from modeling.schemes.base import Context, Scheme, Scores


def venue_deviations(context: Context) -> Floats:
    """φVENUE for every token."""
    used = context.corpus.venue_words
    return context.samr.phi_venue(used.venue, used.word)[used.entry_of_token]


def score(context: Context) -> Scores:
    context.require_venues()
    return context.from_words(venue_deviations(context), context.samr.topic)


SCHEME = Scheme(
    "samr-v", "SAMR(v)", "Words that this venue draws more often than its topics explain.", score
)

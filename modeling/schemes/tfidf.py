"""TF-IDF with each venue as one document (section 3.2.3): count · ln(venues / venues using it)."""

import numpy as np

from modeling.common.arrays import Floats
from modeling.schemes.base import Context, Scheme, Scores


def score(context: Context) -> Scores:
    context.require_venues()
    context.require_words()
    used = context.corpus.venue_words
    rarity: Floats = np.log(context.corpus.venue_count / np.bincount(used.word))
    return context.from_words((rarity[used.word] * used.count)[used.entry_of_token])


SCHEME = Scheme("tfidf", "TF-IDF", "Words that are common here and used at few venues.", score)

"""TF-IDF with each venue as one document (section 3.2.3): count · ln(venues / venues using it)."""

import numpy as np

from modeling.schemes.base import Context, Scheme, Scores


def score(context: Context) -> Scores:
    context.require_venues()
    context.require_words()
    used = context.corpus.venue_words
    rarity = np.log(context.corpus.venue_count / np.bincount(used.word))
    return context.from_words((used.count * rarity[used.word])[used.entry_of_token])


SCHEME = Scheme("tfidf", "TF-IDF", "Words that are common here and used at few venues.", score)

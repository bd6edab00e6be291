"""`surprise` with a taste that was learned from votes. See docs/learning.md."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from modeling.arrays import row_blocks
from modeling.errors import SchemeUnavailableError
from modeling.evaluation.correlation import average_ranks
from modeling.learning.taste import Taste
from modeling.schemes.base import Context, Scheme, Scores
from modeling.schemes.learned_names import LearnedName
from modeling.schemes.surprise import shortlisted


def learned_scheme(name: LearnedName, load: Callable[[], tuple[bytes, Taste | None]]) -> Scheme:
    """`load` gives the weights file that it started from, and what it learned."""
    return Scheme(str(name), name.label, name.description, lambda context: _score(context, *load()))


def _score(context: Context, start: bytes, taste: Taste | None) -> Scores:
    # Imported late: SciPy is slow to load, and web processes never rank.
    from modeling.learning.traits import read_corpus
    from modeling.surprise.weights import read_weights

    venue = context.corpus.venue
    reading = read_corpus(context.corpus, read_weights(start), context.on_progress)
    explanations = shortlisted(reading.scores, reading.explanations, venue)
    if taste is None:
        return Scores(reading.scores, explanations=explanations)
    worded = np.flatnonzero(reading.readings.has_words)
    if not len(worded):
        raise SchemeUnavailableError("none of them has a word.")

    scores = np.full(len(venue), np.nan)
    for block in row_blocks(len(worded)):
        rows = worded[block]
        scores[rows] = taste.appeal(reading.base(rows), reading.traits(rows))
    # Owners see only notable reviews, so those must be the ones that this taste puts first.
    allowed = np.bincount(venue, explanations.notable)
    notable = average_ranks(venue, scores) <= allowed[venue]
    return Scores(scores, explanations=replace(explanations, notable=notable))

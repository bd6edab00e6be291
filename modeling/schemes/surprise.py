"""What the owner should read first: a model fitted on graded reviews. See docs/model-card.md."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from modeling.arrays import Floats, Ints
from modeling.evaluation.correlation import average_ranks
from modeling.explanations import Explanations
from modeling.schemes.base import Context, Scheme, Scores

_FEWEST_ALLOWED, _REVIEWS_FOR_EACH_ALLOWED = 10, 10


def score(context: Context) -> Scores:
    # Imported late: SciPy is slow to load, and web processes never rank.
    from modeling.surprise.judging import judge
    from modeling.surprise.weights import load_weights

    texts = [review.text for review in context.corpus.reviews]
    scores, explanations = judge(texts, context.corpus.venue, load_weights(), context.on_progress)
    return Scores(scores, explanations=shortlisted(scores, explanations, context.corpus.venue))


def shortlisted(scores: Floats, explanations: Explanations, venue: Ints) -> Explanations:
    notable = explanations.notable & _among_the_first(scores, venue)
    return replace(explanations, notable=notable)


def _among_the_first(scores: Floats, venue: Ints) -> NDArray[np.bool_]:
    """Half of all long reviews pass the model's threshold, and an owner wants a few."""
    allowed = np.maximum(_FEWEST_ALLOWED, np.bincount(venue) // _REVIEWS_FOR_EACH_ALLOWED)
    return average_ranks(venue, scores) <= allowed[venue]


SCHEME = Scheme(
    "surprise",
    "Surprise",
    "What the owner should read first: incidents, rivals and news that few other reviews mention.",
    score,
)

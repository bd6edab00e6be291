"""A seeded random order, the baseline that any scheme should beat."""

import numpy as np

from modeling.schemes.base import Context, Scheme, Scores

_STREAM = 1  # keeps these draws apart from the SAMR fit's, which has the same seed


def score(context: Context) -> Scores:
    lengths = context.corpus.lengths
    draws = np.random.default_rng([context.settings.seed, _STREAM]).random(len(lengths))
    # Reviews with no known word go last, as under the schemes that this is a baseline for.
    return Scores(draws - (lengths == 0))


SCHEME = Scheme("random", "Random", "A shuffled order, as a baseline.", score)

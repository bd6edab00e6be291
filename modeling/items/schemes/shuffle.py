"""A seeded random order, the baseline that any scheme should beat."""

import numpy as np

from modeling.items.base import ItemContext, ItemScheme, ItemScores


def score(context: ItemContext) -> list[ItemScores]:
    scores = []
    for venue in context.venues:
        random = np.random.default_rng(context.seed_of(venue))
        scores.append(ItemScores(random.random(len(venue.items))))
    return scores


SCHEME = ItemScheme("random", "Random", "A shuffled order, as a baseline.", score)

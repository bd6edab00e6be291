"""A seeded random order, the baseline that any scheme should beat."""

from zlib import crc32

import numpy as np

from modeling.items.base import ItemContext, ItemScheme, ItemScores


def score(context: ItemContext) -> list[ItemScores]:
    scores = []
    for venue in context.venues:
        random = np.random.default_rng([context.settings.seed, crc32(venue.venue_id.encode())])
        scores.append(ItemScores(random.random(len(venue.items))))
    return scores


SCHEME = ItemScheme("random", "Random", "A shuffled order, as a baseline.", score)

"""The second paper's baseline B3."""

import numpy as np

from modeling.items.adjective_words import ADJECTIVES
from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.items.network import find_words, networks_of

MOST_FREQUENT = 20


def score(context: ItemContext) -> list[ItemScores]:
    networks = networks_of(context)
    found = find_words(networks, ADJECTIVES, "adjective", context.settings.min_count)
    scores = []
    for network, words in zip(networks, found, strict=True):
        frequent = words[np.argsort(-network.counts[words], kind="stable")[:MOST_FREQUENT]]
        scores.append(ItemScores(network.weight_to(frequent)[: network.item_count]))
    return scores


SCHEME = ItemScheme(
    "adjectives",
    "Adjectives",
    "The paper's baseline B3: how often an item occurs near the venue's most frequent adjectives.",
    score,
)

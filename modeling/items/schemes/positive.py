"""The second paper's baseline B2."""

from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.items.network import find_words, networks_of
from modeling.items.positive_words import positive_words_of


def score(context: ItemContext) -> list[ItemScores]:
    settings, networks = context.settings, networks_of(context)
    found = find_words(networks, positive_words_of(settings), "positive word", settings.min_count)
    return [
        ItemScores(network.weight_to(words)[: network.item_count])
        for network, words in zip(networks, found, strict=True)
    ]


SCHEME = ItemScheme(
    "positive",
    "Positive words",
    "The paper's baseline B2: how often an item occurs near a positive word.",
    score,
)

"""The second paper's baseline B3. A list of common adjectives stands in for a tagger."""

import numpy as np

from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.items.network import find_words, networks_of

_WORDS = """
amazing ancient authentic average awesome awful bad beautiful best better big bitter black bland
blue boring bright brilliant brown busy calm casual cheap chewy classic clean clear cold
comfortable cool cozy crazy creamy crisp crispy crowded crunchy cute dark decent deep delicious
different difficult dirty disappointing dry dull easy empty enormous excellent expensive fabulous
famous fancy fantastic fascinating fast fat favorite favourite fine flaky fluffy free fresh full
funny generous giant golden good gorgeous grand greasy great green happy hard healthy hearty heavy
high historic horrible hot huge impressive incredible interesting juicy large late little local long
loud lovely low magnificent main massive mediocre mild modern moist narrow new nice noisy normal odd
oily okay old ordinary outstanding overpriced peaceful perfect plain pleasant poor popular pretty
pricey quick quiet rare raw real red regular rich rude sad safe salty savory serene short simple
slow small smooth soft soggy solid sour special spectacular spicy stale steep strange strong
stunning sunny superb sweet tall tasteless tasty tender terrible thick thin tiny touristy tough
traditional typical ugly unique warm weak weird wet white wide wonderful worse worst wrong young
yummy
"""
ADJECTIVES = frozenset(_WORDS.split())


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

"""The registry of item schemes. A scheme listed here appears in every interface."""

from collections.abc import Mapping

from modeling.items.base import ItemScheme
from modeling.items.schemes import adjectives, embedding, frequency, opinion, positive, shuffle

ITEM_SCHEMES: Mapping[str, ItemScheme] = {
    module.SCHEME.name: module.SCHEME
    for module in (opinion, embedding, frequency, positive, adjectives, shuffle)
}
DEFAULT_ITEM_SCHEME = "opinion"

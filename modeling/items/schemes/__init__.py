"""The registry of item schemes. A scheme listed here appears in every interface."""

from collections.abc import Mapping

from modeling.items.base import ItemScheme
from modeling.items.schemes import adjectives, embedding, frequency, opinion, positive, shuffle
from modeling.items.schemes.outside import outside_item_scheme

ITEM_SCHEMES: Mapping[str, ItemScheme] = {
    module.SCHEME.name: module.SCHEME
    for module in (opinion, embedding, frequency, positive, adjectives, shuffle)
}
DEFAULT_ITEM_SCHEME = "opinion"


def item_scheme_named(name: str) -> ItemScheme:
    """For its label and description. An outside ranker's scores may have been deleted since."""
    return ITEM_SCHEMES.get(name) or outside_item_scheme(name, dict)

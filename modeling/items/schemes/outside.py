"""Scores from an outside ranker, as an item scheme like the others."""

from collections.abc import Callable, Mapping

import numpy as np

from modeling.common.errors import SchemeUnavailableError
from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.schemes.outside import DESCRIPTION


def item_key(name: str) -> str:
    """A ranker may write a name in another case, or with other spacing."""
    return " ".join(name.casefold().split())


def outside_item_scheme(
    name: str, load: Callable[[], Mapping[str, Mapping[str, float]]]
) -> ItemScheme:
    """`load` gives scores by venue id and item, higher for better."""

    def score(context: ItemContext) -> list[ItemScores]:
        given, found = load(), []
        for venue in context.venues:
            own = given.get(venue.venue_id, {})
            loosely = {item_key(item): value for item, value in own.items()}
            scores = [own.get(item, loosely.get(item_key(item), np.nan)) for item in venue.items]
            found.append(np.where(venue.mention_counts > 0, scores, np.nan))
        if all(np.isnan(scores).all() for scores in found):
            raise SchemeUnavailableError("it scores none of the items that the reviews mention.")
        return list(map(ItemScores, found))

    return ItemScheme(name, name, DESCRIPTION, score)

"""The second paper's baseline B1."""

from modeling.items.base import ItemContext, ItemScheme, ItemScores


def score(context: ItemContext) -> list[ItemScores]:
    return [ItemScores(venue.mention_counts.astype(float)) for venue in context.venues]


SCHEME = ItemScheme(
    "frequency", "Frequency", "The paper's baseline B1: how often an item is mentioned.", score
)

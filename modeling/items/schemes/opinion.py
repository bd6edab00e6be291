"""How well people speak of each item."""

from modeling.items.base import ItemContext, ItemScheme, ItemScores


def _score(context: ItemContext) -> list[ItemScores]:
    # Imported late: SciPy is slow to load, and web processes never rank.
    from modeling.items.opinion.model import load_model
    from modeling.items.opinion.scoring import score_items

    return score_items(context, load_model())


SCHEME = ItemScheme(
    "opinion",
    "Opinion",
    "How well people speak of the item, from 1 (badly) to 5 (warmly). Each person counts once, "
    "and an item with few opinions stays near the venue's mean.",
    _score,
)

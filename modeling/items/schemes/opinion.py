"""How well people speak of each item."""

from modeling.items.base import ItemContext, ItemScheme, ItemScores
from modeling.items.scoring import score_venue


def score(context: ItemContext) -> list[ItemScores]:
    total = sum(len(venue.reviews) for venue in context.venues)
    scores, done = [], 0

    def report(_: str, share: float) -> None:
        context.on_progress("Reading opinions", (done + share * len(venue.reviews)) / total)

    for venue in context.venues:
        scores.append(score_venue(venue, context.reader, report))
        done += len(venue.reviews)
    return scores


SCHEME = ItemScheme(
    "opinion",
    "Opinion",
    "How well people speak of the item, from 1 (badly) to 5 (warmly). Each person counts once, "
    "and an item with few opinions stays near the venue's mean.",
    score,
)

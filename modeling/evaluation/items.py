"""The second paper's figures: statistics of the corpus, and rankings against mean stars."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from modeling.common.arrays import Ints
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.evaluation.report import Report, Statistics, build_report
from modeling.evaluation.trials import NDCG5, NDCG10, trial_of
from modeling.items.base import ItemContext, VenueItems
from modeling.items.names import display_name
from modeling.items.network import is_stem_of, vertex_tokens
from modeling.items.positive_words import positive_words_of
from modeling.items.ranking import RankedItem, tie_breaker
from modeling.items.schemes import ITEM_SCHEMES

Truth = Mapping[str, Mapping[str, float]]  # venue id → item → mean stars

ITEM_LABELS = {name: scheme.label for name, scheme in ITEM_SCHEMES.items()}
_MEASURES = NDCG5, NDCG10


def quarter_grades(stars: Mapping[str, float]) -> dict[str, float]:
    """4 for the best quarter down to 1 for the worst. Equal stars share the higher grade."""
    falling = np.sort(np.negative(list(stars.values())))
    return {
        item: float(4 - 4 * np.searchsorted(falling, -value) // len(stars))
        for item, value in stars.items()
    }


def item_statistics(context: ItemContext) -> Statistics:
    venues = context.venues
    distances = np.concatenate([_distances_to_praise(venue, context) for venue in venues])
    return {
        "venues": len(venues),
        "items_per_venue": sum(len(venue.items) for venue in venues) / len(venues),
        "reviews": sum(len(venue.reviews) for venue in venues),
        "mentions": sum(len(venue.mentions.item) for venue in venues),
        "sentiment_distance": float(distances.mean()) if len(distances) else None,
    }


def _distances_to_praise(venue: VenueItems, context: ItemContext) -> Ints:
    """From each mention to the nearest positive word of its review, in the network's words."""
    stems, tokens, review = vertex_tokens(venue, context.settings.min_count)
    positive = is_stem_of(stems, positive_words_of(context.settings), venue.language)
    # Reviews are set further apart than any two words of one can be.
    places = np.arange(len(tokens)) + review * len(tokens)
    praise = places[np.isin(tokens, len(venue.items) + np.flatnonzero(positive))]
    if not len(praise):
        return praise
    named = places[tokens < len(venue.items)]
    after = np.searchsorted(praise, named)
    around = praise[np.clip([after - 1, after], 0, len(praise) - 1)]
    distances = np.abs(around - named).min(axis=0)
    return distances[distances < len(tokens)]


def evaluate_items(
    rows: Sequence[RankedItem],
    truth: Truth,
    unavailable: dict[str, str],
    context: ItemContext | None = None,
) -> Report:
    """`rows` may hold several schemes. Items of the truth that have no rank go last.

    With the `context` that they were ranked in, the report has venues' names and statistics.
    """
    ranks: dict[str, dict[tuple[str, str], int | None]] = defaultdict(dict)
    # A truth file may name an item by its menu line, or without the line's number and price.
    for name_of in (display_name, str):
        for row in rows:
            ranks[row.scheme][row.venue_id, name_of(row.item).casefold()] = row.rank
    known = {key for by_item in ranks.values() for key in by_item}
    grades = {
        venue: quarter_grades(stars)
        for venue, stars in sorted(truth.items())
        if sum((venue, item.casefold()) in known for item in stars) > 1
    }
    if not grades:
        raise InputError("The truth file names no venue with two or more of these items.")

    def in_order(scheme: str, venue: str) -> np.ndarray:
        def place(item: str) -> tuple[float, tuple[int, str]]:
            return ranks[scheme].get((venue, item.casefold())) or np.inf, tie_breaker(item)

        return np.array([grades[venue][item] for item in sorted(grades[venue], key=place)])

    venues = [
        {f"{venue} {item}": g for item, g in found.items()} for venue, found in grades.items()
    ]
    orders = {scheme: [in_order(scheme, venue) for venue in grades] for scheme in list(ranks)}

    notes = [f"The figures are means over {counted(len(grades), 'venue')}."]
    if unknown := sum((v, item.casefold()) not in known for v in grades for item in grades[v]):
        notes.append(f"Put last {counted(unknown, 'item')} that only the truth file names.")
    trial = trial_of(venues, orders, _MEASURES, unavailable)
    described = context.venues if context else []
    names = {venue.venue_id: venue.reviews[0].venue_name for venue in described if venue.reviews}
    report = build_report(
        [trial],
        _MEASURES,
        headline=NDCG5,
        notes=notes,
        venues=[(venue, names.get(venue) or venue) for venue in grades],
        labels=ITEM_LABELS,
    )
    return replace(report, statistics=item_statistics(context)) if context else report

"""Item rankings against known mean stars, as the second paper measures them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.evaluation import metrics
from modeling.evaluation.report import Report, build_report
from modeling.evaluation.trials import NDCG5, Metric, trial_of
from modeling.items.names import display_name
from modeling.items.ranking import RankedItem, tie_breaker
from modeling.items.schemes import ITEM_SCHEMES

Truth = Mapping[str, Mapping[str, float]]  # venue id → item → mean stars

NDCG10 = Metric(
    *("ndcg10", "NDCG@10", partial(metrics.ndcg, depth=10), partial(metrics.chance_ndcg, depth=10)),
    "The same for the first ten. An item's grade is its quarter by mean stars, from 4 down to 1.",
)
_MEASURES = NDCG5, NDCG10


def quarter_grades(stars: Mapping[str, float]) -> dict[str, float]:
    """4 for the best quarter down to 1 for the worst. Equal stars share the higher grade."""
    falling = np.sort(np.negative(list(stars.values())))
    return {
        item: float(4 - 4 * np.searchsorted(falling, -value) // len(stars))
        for item, value in stars.items()
    }


def evaluate_items(rows: Sequence[RankedItem], truth: Truth, unavailable: dict[str, str]) -> Report:
    """`rows` may hold several schemes. Items of the truth that have no rank go last."""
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
    labels = {name: scheme.label for name, scheme in ITEM_SCHEMES.items()}
    return build_report(
        [trial], _MEASURES, headline=NDCG5, unit="venue", notes=notes, labels=labels
    )

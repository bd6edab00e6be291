"""From an item scheme's scores to each venue's ranked items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from modeling.common.errors import InputError, SchemeUnavailableError
from modeling.common.progress import Progress
from modeling.items.base import ItemContext, ItemScheme, ItemScores, VenueItems
from modeling.schemes.ranking import try_each


class RankedItem(NamedTuple):
    """An item that nobody mentions, or that an outside ranker leaves out, has no rank or score."""

    venue_id: str
    item: str
    scheme: str
    rank: int | None
    score: float | None
    low: float | None
    high: float | None
    mentions: int
    frequency_rank: int | None  # by mentions; equal counts share a rank
    quotes_for: str  # one a line
    quotes_against: str


ITEM_COLUMNS = RankedItem._fields


def tie_breaker(item: str) -> tuple[int, str]:
    """An order that neither the file nor the alphabet decides."""
    return crc32(item.encode()), item


def rank_items(context: ItemContext, scheme: ItemScheme) -> list[RankedItem]:
    """By venue, best first, with unmentioned items last."""
    try:
        scores = scheme.score(context)
    except SchemeUnavailableError as error:
        raise SchemeUnavailableError(f"{scheme.name} cannot rank these items: {error}") from None
    return [
        row
        for venue, found in zip(context.venues, scores, strict=True)
        for row in _venue_rows(venue, found, scheme.name)
    ]


def rank_items_by_each(
    context: ItemContext, schemes: Sequence[ItemScheme], on_progress: Progress
) -> tuple[list[RankedItem], dict[str, str]]:
    """The rows of the schemes that work, of which there must be one, and the others' reasons."""
    rankings, unavailable = try_each(
        schemes,
        lambda scheme, report: rank_items(replace(context, on_progress=report), scheme),
        on_progress,
    )
    if not rankings:
        raise InputError("\n".join(unavailable.values()))
    return [row for ranking in rankings for row in ranking], unavailable


def _venue_rows(venue: VenueItems, found: ItemScores, scheme: str) -> Iterator[RankedItem]:
    counts = venue.mention_counts
    frequency_ranks = np.searchsorted(np.sort(-counts), -counts) + 1

    def value(column: Sequence[float] | np.ndarray | None, item: int) -> float | None:
        return None if column is None else round(float(column[item]), 9)

    def quotes(item: int, *, favourable: bool) -> str:
        own = found.quotes[item] if found.quotes else []
        return "\n".join(
            " ".join(venue.reviews[quote.review].text[quote.start : quote.end].split())
            for quote in own
            if quote.favourable == favourable
        )

    def place(item: int) -> tuple[float, tuple[int, str]]:
        return -round(float(found.score[item]), 9), tie_breaker(venue.items[item])

    scored = (counts > 0) & ~np.isnan(found.score)
    for rank, item in enumerate(sorted(np.flatnonzero(scored).tolist(), key=place), start=1):
        yield RankedItem(
            venue.venue_id,
            venue.items[item],
            scheme,
            rank,
            value(found.score, item),
            value(found.low, item),
            value(found.high, item),
            int(counts[item]),
            int(frequency_ranks[item]),
            quotes(item, favourable=True),
            quotes(item, favourable=False),
        )
    for item in np.flatnonzero(~scored).tolist():
        name, count = venue.items[item], int(counts[item])
        yield RankedItem(venue.venue_id, name, scheme, None, None, None, None, count, None, "", "")

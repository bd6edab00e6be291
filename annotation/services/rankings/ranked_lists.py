"""Lists of ranked or judged reviews across a dataset's venues, worked out in their orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from numpy.typing import NDArray

from annotation.models import Dataset, JudgedOrder, JudgedReview, Ranking, RankingOrder
from annotation.models.rankings.orders import RowOrder
from annotation.services.datasets.search import among, find_reviews, find_venues
from annotation.services.rankings.orders import Kind, RunOrders, unpacked
from modeling.common.arrays import Ints, offsets_of

_VENUES_A_PART = 500
_LONG_COLUMNS = "kinds", "files", "days", "reviews", "by_score"  # each is read when it is needed

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Filters:
    """Blank or None for any. `max_rank` is counted within the dates."""

    venue_id: str = ""
    category: str = ""
    max_rank: int | None = None
    since: date | None = None
    until: date | None = None
    added_by: int | None = None  # an import
    search: str = ""  # of the texts, and of the venues' names
    topic: int | None = None
    notable: bool | None = None
    reason: str = ""
    polarity: str = ""
    incident: str = ""  # a kind, or "any"
    unread: bool | None = None

    @property
    def differ_by_scheme(self) -> bool:
        given = self.topic, self.notable, self.unread
        return bool(self.reason or self.polarity or self.incident) or given != (None, None, None)

    def allow(self, kind: Kind) -> bool:
        return (
            self.topic in (None, kind.topic)
            and self.notable in (None, kind.notable)
            and self.unread in (None, kind.unread)
            and self.reason in kind.reasons
            and self.polarity in ("", kind.polarity)
            and self.incident in ("", kind.incident, kind.incident and "any")
        )


class Order:
    """A stored order. A place counts its rows venue by venue."""

    def __init__(self, stored: RowOrder) -> None:
        self.stored, self.venues, self.sizes = stored, *map(unpacked, (stored.venues, stored.sizes))
        self.starts = offsets_of(self.sizes)

    def __getitem__(self, column: str) -> Ints:
        return unpacked(getattr(self.stored, column))

    def of_venues(self, keys: Sequence[int]) -> Mask:
        return np.repeat(np.isin(self.venues, keys), self.sizes)

    def first_of_each_venue(self, kept: Mask, most: int) -> Mask:
        before = np.concatenate(([0], np.cumsum(kept)))
        return kept & (before[1:] - np.repeat(before[self.starts[:-1]], self.sizes) <= most)

    def rows_at(self, places: Ints) -> list[Any]:
        reviews = self["reviews"][places].tolist()
        rows = JudgedReview.objects.filter(among("review", reviews)).defer("record")
        found = {row.review_id: row for row in rows.select_related("review__earlier", "venue")}
        return [found[key] for key in reviews if key in found]


class _RankingOrder(Order):
    def __init__(self, stored: RowOrder, ranking: Ranking) -> None:
        super().__init__(stored)
        self.ranking = ranking

    def rows_at(self, places: Ints) -> list[Any]:
        """By venue and rank, which is the one index of these rows."""
        at, width = np.searchsorted(self.starts, places, "right") - 1, int(self.sizes.max())
        venues, ranks = self.venues[at], places - self.starts[at] + 1
        positions = (venues * width + ranks).tolist()
        rows = self.ranking.rows.annotate(position=F("venue") * width + F("rank")).filter(
            among("venue", np.unique(venues)),
            among("rank", np.unique(ranks)),
            among("position", positions),
        )
        found = {row.position: row for row in rows.select_related("review__earlier", "venue")}
        return [found[key] for key in positions if key in found]


def orders_of(rankings: Sequence[Ranking]) -> list[_RankingOrder]:
    stored = RankingOrder.objects.defer(*_LONG_COLUMNS).in_bulk([one.pk for one in rankings])
    if older := [one for one in rankings if one.pk not in stored]:  # no worker has reached them
        orders = RunOrders(older[0].run)
        for ranking in older:
            orders.store_from_rows(ranking)
        return orders_of(rankings)
    return [_RankingOrder(stored[ranking.pk], ranking) for ranking in rankings]


def judged_order_after(last_import_id: int) -> Order | None:
    """None until all of the dataset's reviews have been judged."""
    stored = JudgedOrder.objects.defer(*_LONG_COLUMNS).filter(pk=last_import_id).first()
    return Order(stored) if stored else None


class _Selection:
    """What some filters leave of the orders of one dataset."""

    def __init__(self, dataset: Dataset, filters: Filters) -> None:
        self._dataset, self._asked = dataset, filters

    def kept(self, order: Order) -> Mask:
        asked, kept = self._asked, np.ones(order.starts[-1], bool)
        allowed = np.array([asked.allow(Kind(*one)) for one in order.stored.kind_values], bool)
        if not allowed.any():
            return ~kept
        if asked.since or asked.until:
            days = order["days"]
            kept &= days >= (asked.since or date.min).toordinal()
            kept &= days <= (asked.until or date.max).toordinal()
        if asked.max_rank is not None:
            kept = order.first_of_each_venue(kept, asked.max_rank)
        if not allowed.all():
            kept &= allowed[order["kinds"]]
        if asked.added_by:
            kept &= order["files"] == asked.added_by
        if asked.venue_id or asked.category:
            kept &= order.of_venues(self._venues)
        if asked.search:
            texts, names = self._matches
            kept &= np.isin(order["reviews"], texts, kind="table") | order.of_venues(names)
        return kept

    @cached_property
    def _venues(self) -> list[int]:
        given = {"key": self._asked.venue_id, "category": self._asked.category}
        venues = self._dataset.venues.filter(**{name: one for name, one in given.items() if one})
        return list(venues.values_list("pk", flat=True))

    @cached_property
    def _matches(self) -> tuple[Ints, list[int]]:
        search, dataset = self._asked.search, self._dataset
        return find_reviews(search, dataset), find_venues(search, dataset.venues.all(), whole=True)


class ListByScore:
    """Highest score first. Rows with none come last, or are left out. A slice reads its own."""

    def __init__(
        self, dataset: Dataset, order: Order, filters: Filters, *, scored_only: bool = False
    ) -> None:
        places = order["by_score"][: order.stored.scored_count if scored_only else None]
        self._order, self._places = order, places[_Selection(dataset, filters).kept(order)[places]]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, wanted: slice) -> list[Any]:
        return self._order.rows_at(self._places[wanted])


class ListByRank:
    """The rows of some rankings of one run, by ranking, venue and rank. A slice reads its own."""

    def __init__(self, dataset: Dataset, rankings: Sequence[Ranking], filters: Filters) -> None:
        self._dataset, self._orders = dataset, orders_of(rankings)
        self._selection, self._counts_differ = (
            _Selection(dataset, filters),
            filters.differ_by_scheme,
        )
        self._found: dict[Order, Ints] = {}

    def __len__(self) -> int:
        return sum(map(self._count, self._orders))

    def __getitem__(self, wanted: slice) -> list[Any]:
        rows, (start, stop, _) = [], wanted.indices(len(self))
        for order in self._orders:
            count = self._count(order)
            if max(start, 0) < min(stop, count):
                rows += order.rows_at(self._places(order)[max(start, 0) : stop])
            start, stop = start - count, stop - count
        for row in rows:
            row.venue.dataset = self._dataset
        return rows

    def parts(self, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
        """Those of `rows` that the list has, a few venues at a time."""
        for order in self._orders:
            kept = self._selection.kept(order)
            reviews = order["reviews"] if kept.any() and not kept.all() else None
            for first in range(0, len(order.venues), _VENUES_A_PART):
                venues = order.venues[first : first + _VENUES_A_PART].tolist()
                own = slice(order.starts[first], order.starts[first + len(venues)])
                part = rows.filter(
                    ranking=order.ranking, venue__gte=venues[0], venue__lte=venues[-1]
                )
                if kept[own].any():
                    yield (
                        part
                        if reviews is None
                        else part.filter(among("review", reviews[own][kept[own]]))
                    )

    def _count(self, order: Order) -> int:
        """Every ranking of a run has the same reviews, so one is counted for all where it can."""
        return len(self._places(order if self._counts_differ else self._orders[0]))

    def _places(self, order: Order) -> Ints:
        if order not in self._found:
            self._found[order] = np.flatnonzero(self._selection.kept(order))
        return self._found[order]

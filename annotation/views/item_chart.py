"""A venue's items, laid out for the chart that analysts and owners see."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from annotation.models import ItemRun, RankedItem

_ENDS = 5  # how many of the best, and of the worst


@dataclass(frozen=True)
class ItemBar:
    """Positions are shares of the chart's width."""

    row: RankedItem
    at: float
    low: float
    high: float
    change: int  # places above its rank by mentions

    @property
    def distance(self) -> int:
        return abs(self.change)


@dataclass(frozen=True)
class ItemChart:
    groups: list[tuple[str, list[ItemBar]]]
    hidden_count: int
    run: ItemRun
    unmentioned: list[RankedItem]


def item_chart(rows: Iterable[RankedItem], *, whole: bool = False) -> ItemChart | None:
    """`rows` are one venue's by one scheme, in rank order."""
    everything = list(rows)
    if not everything:
        return None
    ranked = [row for row in everything if row.rank]
    ends = [x for row in ranked for x in (row.score, row.low, row.high) if x is not None] or [0]
    least, span = min(ends), max(ends) - min(ends)

    ties = Counter(row.mentions for row in ranked)

    def position(value: float | None) -> float:
        return (value - least) / span if span and value is not None else 0.5

    def bar(row: RankedItem) -> ItemBar:
        # Items with equal mentions share a range of places, and within it nothing has moved.
        rank, first = row.rank or 0, row.frequency_rank or 0
        change = min(max(rank, first), first + ties[row.mentions] - 1) - rank
        return ItemBar(row, position(row.score), position(row.low), position(row.high), change)

    bars = list(map(bar, ranked))
    if whole or len(bars) <= 2 * _ENDS:
        groups = [("", bars)]
    else:
        groups = [("Best", bars[:_ENDS]), ("Worst", bars[-_ENDS:])]
    hidden = len(bars) - sum(len(shown) for _, shown in groups)
    return ItemChart(
        groups, hidden, everything[0].item_run, [row for row in everything if not row.rank]
    )

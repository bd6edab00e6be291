"""A venue's items, laid out for the chart that analysts and owners see."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotation.models import ItemRun, RankedItem
from modeling.items.pooling import best_and_worst

_ENDS = 3  # at most this many of the best, and of the worst
_QUOTES_IN_A_SUMMARY = 1


@dataclass(frozen=True)
class ItemBar:
    """Positions are shares of the chart's width."""

    row: RankedItem
    at: float
    low: float
    high: float
    quotes_for: list[str]
    quotes_against: list[str]


@dataclass(frozen=True)
class ItemChart:
    groups: list[tuple[str, list[ItemBar]]]
    run: ItemRun
    unmentioned: list[RankedItem]

    @property
    def unscored(self) -> bool:
        """Whether an outside ranker left some out."""
        return any(row.mentions for row in self.unmentioned)


def item_chart(rows: Iterable[RankedItem], *, whole: bool = False) -> ItemChart | None:
    """`rows` are one venue's by one scheme, in rank order. `whole` is for analysts."""
    everything = list(rows)
    if not everything:
        return None
    ranked = [row for row in everything if row.rank]
    ends = [x for row in ranked for x in (row.score, row.low, row.high) if x is not None] or [0]
    least, span = min(ends), max(ends) - min(ends)

    def position(value: float | None) -> float:
        return (value - least) / span if span and value is not None else 0.5

    def bar(row: RankedItem, most_for: int | None, most_against: int | None) -> ItemBar:
        return ItemBar(
            *(row, position(row.score), position(row.low), position(row.high)),
            row.quotes_for.splitlines()[:most_for],
            row.quotes_against.splitlines()[:most_against],
        )

    best, worst = best_and_worst(ranked)
    if whole:
        groups = [("", [bar(row, None, None) for row in ranked])]
    elif not (best or worst):
        return None  # the evidence supports no verdict
    else:
        groups = [
            ("Best", [bar(row, _QUOTES_IN_A_SUMMARY, 0) for row in best[:_ENDS]]),
            ("Worst", [bar(row, 0, _QUOTES_IN_A_SUMMARY) for row in worst[:_ENDS]]),
        ]
    return ItemChart(
        [(title, bars) for title, bars in groups if bars],
        everything[0].item_run,
        [row for row in everything if not row.rank],
    )

"""Keeps what lists filter and sort by as a few arrays, beside rows that never change.

A database reads every row to count, filter or sort a list across venues, and an index for each
order would slow every run. With the arrays, only the rows of a page are read.
"""

import io
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.models import JudgedOrder, JudgedReview, Ranking, RankingOrder, Review, Run
from annotation.models.rankings.orders import RowOrder
from annotation.services.operations.bulk import Batch
from modeling.common.arrays import Floats, Ints

_ROWS_A_FETCH = 10_000
_DAY = Cast("day", TextField())  # NumPy reads a day several times faster than Django does
_ORIGIN = [("file", "i8"), ("day", "M8[D]")]
_RANKED = [("venue", "i8"), ("review", "i8"), ("score", "f8")]


class Kind(NamedTuple):
    """A row's values that many others share."""

    reasons: str
    polarity: str
    notable: bool | None
    incident: str
    unread: bool | None
    topic: int | None = None


def unpacked(column: bytes | memoryview) -> Ints:
    return np.load(io.BytesIO(column)).astype(np.int64)


def _packed(values: Ints) -> bytes:
    np.save(file := io.BytesIO(), values.astype(np.min_scalar_type(values.max(initial=0))))
    return file.getvalue()


def _fill(
    order: RowOrder,
    keys: Ints,
    scores: Floats,
    origins: np.ndarray,
    codes: Ints,
    kinds: Iterable[Any],
) -> None:
    """The rows come in the order that they were stored, which settles ties."""
    by_venue = np.argsort(keys[:, 0], kind="stable")
    places = np.empty_like(by_venue)
    places[by_venue] = np.arange(len(places))
    ordinals = (origins["day"] - np.datetime64(date.min)).astype(np.int64) + 1
    order.scored_count, order.kind_values = int((~np.isnan(scores)).sum()), list(kinds)
    order.venues, order.sizes = map(_packed, np.unique(keys[:, 0], return_counts=True))
    order.kinds, order.files = _packed(codes[by_venue]), _packed(origins["file"][by_venue])
    order.days = _packed(np.where(np.isnat(origins["day"]), 0, ordinals)[by_venue])
    order.reviews = _packed(keys[by_venue, 1])
    order.by_score = _packed(places[np.argsort(-scores, kind="stable")])


def _read(rows: QuerySet[Any], columns: list[Any]) -> tuple[np.ndarray, Ints, Iterable[Any]]:
    """Tuples of those columns and then a Kind's: as a table by primary key, its keys, the kinds."""
    codes, width = defaultdict[Any, int](count().__next__), len(columns)
    fetched = rows.order_by("pk").iterator(_ROWS_A_FETCH)
    table = np.fromiter(
        ((*row[:width], codes[row[width:]]) for row in fetched), [*columns, ("kind", "i8")]
    )
    return table, np.column_stack((table["venue"], table["review"])), codes


class RunOrders:
    """Stores the orders of a run's rankings, which all have the same reviews."""

    def __init__(self, run: Run, batch: Batch = transaction.atomic) -> None:
        reviews = Review.up_to(run.last_import_id).filter(source__dataset=run.dataset_id)
        rows = reviews.values_list("pk", "source", _DAY).iterator(_ROWS_A_FETCH)
        table = np.fromiter(rows, [("pk", "i8"), *_ORIGIN])
        self._origins, self._batch = table[np.argsort(table["pk"])], batch

    def store(self, ranking: Ranking, keys: Ints, scores: Floats, kinds: Iterable[Any]) -> None:
        """Each row's venue and review, its score, and the values of its Kind."""
        codes = defaultdict[Any, int](count().__next__)
        self._store(
            ranking, keys, scores, np.fromiter(map(codes.__getitem__, kinds), np.int64), codes
        )

    def store_from_rows(self, ranking: Ranking) -> tuple[Ints, Floats]:
        """For a ranking from before orders were kept. Returns each row's keys, and its score."""
        rows = ranking.rows.values_list(*dict(_RANKED), *Kind._fields)
        table, keys, kinds = _read(rows, _RANKED)
        self._store(ranking, keys, table["score"], table["kind"], kinds)
        return keys, table["score"]

    def _store(
        self, ranking: Ranking, keys: Ints, scores: Floats, codes: Ints, kinds: Iterable[Any]
    ) -> None:
        origins = self._origins[np.searchsorted(self._origins["pk"], keys[:, 1])]
        _fill(order := RankingOrder(ranking=ranking), keys, scores, origins, codes, kinds)
        with self._batch():  # a request and a worker may both be at an older ranking
            RankingOrder.objects.bulk_create([order], ignore_conflicts=True)


def judged_order(rows: QuerySet[JudgedReview], last_import_id: int) -> JudgedOrder:
    """Not yet saved."""
    values = rows.values_list(*dict(_RANKED), "added_by", _DAY, *Kind._fields[:-1])
    table, keys, kinds = _read(values, [*_RANKED, *_ORIGIN])
    order = JudgedOrder(up_to_id=last_import_id)
    _fill(order, keys, table["score"], table, table["kind"], kinds)
    return order

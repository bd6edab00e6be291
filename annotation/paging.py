"""Pages of long lists, for both the pages and the API."""

from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.db.models.sql.where import WhereNode

_HEAD = 10_000


class KeyPaginator(Paginator):
    """Finds a page's keys and then its rows, so that skipped rows are never read or joined.

    The list's order must leave no ties, and its filters must not join to many rows.
    """

    object_list: QuerySet[Any]
    head_size: int

    @cached_property
    def _keys(self) -> QuerySet[Any]:
        return self.object_list.values_list("pk", flat=True)

    @cached_property
    def _head(self) -> list[Any]:
        """Most lists fit in it, and so take one pass for both the count and the page."""
        return list(self._keys[: self.head_size])

    @cached_property
    def count(self) -> int:
        return len(self._head) if len(self._head) < self.head_size else self._keys.count()

    def _keys_between(self, start: int, end: int) -> list[Any]:
        if end <= len(self._head):
            return self._head[start:end]
        if start <= self.count - end:
            return list(self._keys[start:end])
        return list(self._keys.reverse()[self.count - end : self.count - start])[::-1]

    def page(self, number: int | str) -> Page[Any]:
        number = self.validate_number(number)
        start = (number - 1) * self.per_page
        keys = self._keys_between(start, min(start + self.per_page, self.count))
        rows = self.object_list.order_by()
        rows.query.where = WhereNode()  # or the database would search all over again
        found = {row.pk: row for row in rows.filter(pk__in=keys)}
        return Page([found[key] for key in keys if key in found], number, self)


def paginator_of(items: Any, size: int, *, sparse: bool = False) -> "Paginator[Any]":
    """A `sparse` list, such as a search's, would take most of a pass to fill a long head."""
    if not isinstance(items, QuerySet):
        return Paginator(items, size)
    pages = KeyPaginator(items, size)
    pages.head_size = size + 1 if sparse else _HEAD
    return pages

"""Splits rows and texts into runs small enough to hold at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As itertools.batched, which needs Python 3.12."""
    remaining = iter(items)
    while some := list(islice(remaining, size)):
        yield some


def text_batches(texts: Sequence[str], characters: int, *, overhead: int = 0) -> Iterator[range]:
    """A run ends with the text that brings it to `characters`. Each text costs `overhead` more."""
    first = size = 0
    for stop, text in enumerate(texts, start=1):
        size += len(text) + overhead
        if size >= characters or stop == len(texts):
            yield range(first, stop)
            first, size = stop, 0

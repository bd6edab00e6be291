"""Splits texts into runs small enough to hold as arrays."""

from collections.abc import Iterator, Sequence


def text_batches(texts: Sequence[str], characters: int, *, overhead: int = 0) -> Iterator[range]:
    """A run ends with the text that brings it to `characters`. Each text costs `overhead` more."""
    first = size = 0
    for stop, text in enumerate(texts, start=1):
        size += len(text) + overhead
        if size >= characters or stop == len(texts):
            yield range(first, stop)
            first, size = stop, 0

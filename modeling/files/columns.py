"""Columns of text on disk, so that memory does not grow with what people wrote."""

import os
import re
import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import eq, ne
from tempfile import TemporaryFile
from typing import Any

from modeling.common.batches import batched

# Few enough that a page's cells are freed before the garbage collector has to keep them.
PAGE_ROWS = 400
_SPACE_AT_EDGE = re.compile(r"\0(?:\s|(?<=\s\0))")


class Spool:
    """A temporary file, which a child process can share by inheriting `descriptor`."""

    def __init__(self, inherited: int = 0) -> None:
        self._file = os.fdopen(os.dup(inherited), "r+b") if inherited else TemporaryFile()  # noqa: SIM115
        self.descriptor = inherited or self._file.fileno()
        weakref.finalize(self, self._file.close)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Spool, (self.descriptor,)

    def write(self, content: bytes) -> int:
        start = self._file.seek(0, os.SEEK_END)
        self._file.write(content)
        self._file.flush()
        return start

    def read(self, start: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, start)


class Column(Sequence[str]):
    """Like a list that only grows. Loops and slices are fast, but one cell costs a page.

    A page is some cells in UTF-8, with NUL between them, which no cell holds.
    """

    def __init__(self, spool: Spool, cells: Iterable[str] = ()) -> None:
        self.spool, self._starts, self._sizes = spool, array("q"), array("q")
        self._firsts = array("q", [0])  # each page's first row, and then the length
        self.extend(cells)

    def extend(self, cells: Iterable[str]) -> None:
        if isinstance(cells, Column) and cells.spool is self.spool:
            self._starts += cells._starts
            self._sizes += cells._sizes
            self._firsts.extend([len(self) + first for first in cells._firsts[1:]])
        else:
            for page in batched(cells, PAGE_ROWS):
                self.add_page("\0".join(page).encode(), len(page))

    def add_page(self, page: bytes, rows: int) -> None:
        """Blank cells need no bytes."""
        filled = len(page) >= rows
        self._starts.append(self.spool.write(page) if filled else 0)
        self._sizes.append(len(page) * filled)
        self._firsts.append(len(self) + rows)

    def is_within(self, size: int) -> bool:
        """Whether no cell takes more bytes than this."""
        for page in self._pages():
            start = 0
            while len(page) - start > size:  # leaps to the last cell that starts within reach
                if not (start := page.rfind(0, start, start + size + 1) + 1):
                    return False
        return True

    def holds(self, part: str) -> bool:
        """Whether any cell has this in it."""
        return any(part.encode() in page for page in self._pages())

    def changed(self, change: Callable[[str], str]) -> "Column":
        """`change` gets a page at a time. Pages that it leaves alone are shared."""
        new = Column(self.spool, self)
        for number, old in enumerate(map(bytes.decode, self._pages())):
            if (page := change(old)) != old:
                new._sizes[number] = len(encoded := page.encode())
                new._starts[number] = self.spool.write(encoded)
        return new

    def mapped(self, convert: Callable[[str], str], *, holding: str = "") -> "Column":
        """`holding` is what a cell needs to have in it for `convert` to change it."""

        def change(page: str) -> str:
            return "\0".join(map(convert, page.split("\0"))) if page and holding in page else page

        return self.changed(change)

    def count_unlike(self, other: "Column") -> int:
        """How many cells differ from those of a column that this was `changed` from."""
        own = (n for n, start in enumerate(self._starts) if start != other._starts[n])
        return sum(sum(map(ne, self._page(n), other._page(n))) for n in own)

    def trimmed(self) -> "Column":
        pages = (f"\0{page.decode()}\0" for page in self._pages())
        return self.mapped(str.strip) if any(map(_SPACE_AT_EDGE.search, pages)) else self

    def _pages(self) -> Iterator[bytes]:
        return map(self.spool.read, self._starts, self._sizes)

    def _page(self, number: int) -> list[str]:
        if not self._sizes[number]:
            return [""] * (self._firsts[number + 1] - self._firsts[number])
        return self.spool.read(self._starts[number], self._sizes[number]).decode().split("\0")

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._page, range(len(self._starts))))

    def __add__(self, cells: Iterable[str]) -> "Column":
        (both := Column(self.spool, self)).extend(cells)
        return both

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    def __getitem__(self, rows: Any) -> Any:
        if not isinstance(rows, slice):
            return self[rows : rows + 1 or None][0]
        start, stop, step = rows.indices(len(self))
        first, last = (bisect_right(self._firsts, row) - 1 for row in (start, stop - 1))
        cells = list(chain.from_iterable(map(self._page, range(first, last + 1))))
        return cells[start - self._firsts[first] : stop - self._firsts[first] : step]

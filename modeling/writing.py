"""Rows to CSV or JSON Lines, a chunk at a time so that callers can stream them."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from modeling.spreadsheet import guard

Row = Sequence[object]
_ROWS_PER_CHUNK = 1000


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_PER_CHUNK)):
        yield batch


def _csv_text(rows: Iterable[Row]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [guard(cell) if type(cell) is str else cell for cell in row] for row in rows
    )
    return buffer.getvalue()


def csv_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield _csv_text([columns])
    yield from map(_csv_text, _batches(rows))


def jsonl_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    # ASCII escapes keep U+2028 and its like from splitting a record in line-based readers.
    encode = json.JSONEncoder(allow_nan=False).encode
    for batch in _batches(rows):
        yield "".join(encode(dict(zip(columns, row, strict=True))) + "\n" for row in batch)


WRITERS: Mapping[str, Callable[[Sequence[str], Iterable[Row]], Iterator[str]]] = {
    "csv": csv_chunks,
    "jsonl": jsonl_chunks,
}

"""Rows to CSV or JSON Lines, a chunk at a time so that callers can stream them."""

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


def _csv_cell(value: object) -> str:
    # The csv module copies each character twice, which took longer than everything else here.
    if type(value) is not str:
        return "" if value is None else str(value)
    text = guard(value)
    # Semicolons and tabs are quoted too, or a spreadsheet that splits on them could find a formula.
    if "," in text or '"' in text or "\n" in text or "\r" in text or ";" in text or "\t" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _csv_text(rows: Iterable[Row]) -> str:
    return "".join([",".join(map(_csv_cell, row)) + "\r\n" for row in rows])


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

"""Rows to CSV or JSON Lines, a chunk at a time so that callers can stream them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import isfinite
from types import NoneType
from typing import Any

from modeling.common.batches import batched
from modeling.files.spreadsheet import guard

Row = Sequence[object]
_ROWS_PER_CHUNK = 1000


def _csv_cell(value: object) -> str:
    # The csv module copies each character twice, which took longer than everything else here.
    if type(value) is not str:
        return "" if value is None else str(value)
    text = guard(value)
    # Semicolons and tabs are quoted too, or a spreadsheet that splits on them could find a formula.
    if "," in text or '"' in text or "\n" in text or "\r" in text or ";" in text or "\t" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


_encode = json.JSONEncoder(allow_nan=False).encode


def _json_cell(value: object) -> str:
    # ASCII escapes keep U+2028 and its like from splitting a record in line-based readers.
    if type(value) is int or (type(value) is float and isfinite(value)):
        return repr(value)
    return _encode(value)


def _written(rows: list[Row], cell: Callable[[object], str]) -> Iterator[tuple[str, ...]]:
    """A column at a time, as most columns repeat a few values, and each is written once."""

    def column(values: tuple[Any, ...]) -> Iterator[str]:
        kinds = set(map(type, values))
        if kinds == {int} or (kinds == {float} and isfinite(sum(values))):
            return map(str, values)
        # Equal numbers of different types are written differently.
        if not kinds <= {str, bool, NoneType}:
            return map(cell, values)
        return map({value: cell(value) for value in set(values)}.__getitem__, values)

    return zip(*map(column, zip(*rows, strict=True)), strict=True)


def csv_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    header: list[Row] = [columns]
    for batch in chain([header], batched(rows, _ROWS_PER_CHUNK)):
        yield "\r\n".join(map(",".join, _written(batch, _csv_cell))) + "\r\n"


def jsonl_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    members = (_encode(name).replace("%", "%%") + ": %s" for name in columns)
    line = "{" + ", ".join(members) + "}\n"
    for batch in batched(rows, _ROWS_PER_CHUNK):
        yield "".join(map(line.__mod__, _written(batch, _json_cell)))


WRITERS: Mapping[str, Callable[[Sequence[str], Iterable[Row]], Iterator[str]]] = {
    "csv": csv_chunks,
    "jsonl": jsonl_chunks,
}

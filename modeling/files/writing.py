"""Rows to the export formats, a chunk at a time so that callers can stream them.

A format that is added to `FORMATS` appears in the commands, the pages and the API.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from modeling.common.batches import batched

Row = Sequence[object]
_ROWS_PER_CHUNK = 1000
_NEEDS_GUARD = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")
_ONE_NEEDS_GUARD = re.compile(rf"\0{_NEEDS_GUARD.pattern}")
# Some readers end a line at these, and JSON need not escape them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def guard(cell: str) -> str:
    """Keeps text from running as a formula in a spreadsheet, with a leading apostrophe.

    A cell that already looks guarded gains one too, so that `unguard` gives every text back.
    """
    return f"'{cell}" if not cell[:1].isalnum() and _NEEDS_GUARD.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_GUARD.match(cell) else cell


def csv_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """Not by the csv module, which is slower, and cannot be told to quote for a semicolon."""
    for batch in batched(chain([columns], rows), _ROWS_PER_CHUNK):
        lines = zip(*map(_csv_column, zip(*batch, strict=True)), strict=True)
        yield "\r\n".join([*map(",".join, lines), ""])


def _csv_column(values: tuple[Any, ...]) -> Sequence[str]:
    """Most columns repeat one value, or need no guard and no quotes, which one look shows."""
    if isinstance(values[0], str | None) and values.count(values[0]) == len(values):
        return [_csv_cell(values[0])] * len(values)
    with suppress(TypeError):  # from any cell that is no text
        whole = "\0".join(("", *values))
        if not _needs_quotes(whole) and not _ONE_NEEDS_GUARD.search(whole):
            return values
    return list(map(_csv_cell, values))


def _csv_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = guard(value)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def _needs_quotes(text: str) -> bool:
    """Semicolons and tabs too, or a spreadsheet that splits on them could find a formula."""
    return "," in text or '"' in text or "\n" in text or "\r" in text or ";" in text or "\t" in text


def jsonl_chunks(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    encoder = msgspec.json.Encoder(enc_hook=lambda numpy_scalar: numpy_scalar.item())
    for batch in batched(rows, _ROWS_PER_CHUNK):
        lines = encoder.encode_lines([dict(zip(columns, row, strict=True)) for row in batch])
        yield _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", lines.decode())


@dataclass(frozen=True)
class Format:
    label: str
    content_type: str
    chunks: Callable[[Sequence[str], Iterable[Row]], Iterator[str]]
    other_extensions: tuple[str, ...] = ()
    # Excel reads UTF-8 only after a byte order mark, which trips up scripts.
    mark_for_excel: str = ""


# By extension.
FORMATS: Mapping[str, Format] = {
    "csv": Format("CSV", "text/csv", csv_chunks, mark_for_excel="\ufeff"),
    "jsonl": Format("JSON Lines", "application/jsonl", jsonl_chunks, ("ndjson",)),
}
EXTENSIONS = " or ".join(f".{extension}" for extension in FORMATS)  # for messages


def format_named_by(suffix: str) -> str | None:
    extension = suffix.lower().removeprefix(".")
    named = (name for name, one in FORMATS.items() if extension in (name, *one.other_extensions))
    return next(named, None)

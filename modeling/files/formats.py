"""An upload of any format to its sheets."""

import io
from collections.abc import Iterator
from typing import IO

from modeling.common.errors import InputError
from modeling.files.accounts import Origin
from modeling.files.archives import Unpacker
from modeling.files.delimited import read_delimited
from modeling.files.files import detect_encoding, format_of, opened_text, start_of
from modeling.files.json_text import STARTS_AS_JSON, read_json
from modeling.files.sheets import ParseState, Sheet
from modeling.files.workbooks import read_parquet, read_workbook


def read_sheets(file: IO[bytes], state: ParseState) -> list[Sheet]:
    """Pages of one layout come back as one sheet."""
    if not start_of(file):
        raise InputError("The file is empty.")
    sheets: list[Sheet] = []
    for name, member in Unpacker().files("", file):
        try:
            for sheet in _READERS.get(format_of(member), read_workbook)(name, member, state):
                earlier = next((one for one in sheets if _same_layout(one, sheet)), None)
                if earlier is None and (sheet.cells or sheet.bad_rows):
                    sheets.append(sheet)
                elif earlier is not None and not earlier.full:
                    earlier.absorb(sheet)
        except InputError as error:
            raise type(error)(f"{name}: {error}" if name else str(error)) from error
    if not sheets:
        raise InputError("The file has no rows of CSV, JSON, a workbook or Parquet.")
    return sheets


def _same_layout(one: Sheet, other: Sheet) -> bool:
    """JSON leaves out the keys that are blank on a whole page."""
    if (same := one.cells.keys() == other.cells.keys()) or one.origin.unit != "record":
        return same
    known = (set(filter(one.state.expected.ranks, sheet.cells)) for sheet in (one, other))
    small, large = sorted(known, key=len)
    return other.origin.unit == "record" and small <= large and len(small) > 1


def _read_text(name: str, file: IO[bytes], state: ParseState) -> Iterator[Sheet]:
    if not (size := file.seek(0, io.SEEK_END)):
        return
    file.seek(0)
    sheet = Sheet(Origin(name, "line"), state)
    with opened_text(file, state.expected.options.encoding or _detected(file, state)) as text:
        state.share_read = lambda: file.tell() / size
        head = text.read(1000)
        text.seek(0)
        if STARTS_AS_JSON.match(head.lstrip("\ufeff")):
            read_json(text, sheet)
        elif head.strip("\ufeff"):
            text.read(head.startswith("\ufeff"))
            read_delimited(text, sheet)
        state.share_read = float
    yield sheet


def _detected(file: IO[bytes], state: ParseState) -> str:
    """Unicode proves itself. Any other encoding is a guess, so the user gets to check it."""
    encoding, words = detect_encoding(file)
    if words:
        state.encodings[encoding] = state.encodings.get(encoding) or (
            f"The file is not Unicode, and was read as {encoding}, which gives "
            f"{', '.join(map(repr, words[:3]))}. If that looks wrong, choose the encoding."
        )
    else:
        name = encoding.upper().removesuffix("-SIG")
        state.encodings[name if name.startswith("UTF") else "UTF-8"] = ""
    return encoding


_READERS = {"text": _read_text, "parquet": read_parquet}

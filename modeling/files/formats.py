"""An upload of any format to its sheets. The content says which format, never the name."""

import io
from collections.abc import Iterator
from typing import IO

from modeling.errors import InputError
from modeling.files.archives import Unpacker
from modeling.files.delimited import read_delimited
from modeling.files.files import detect_encoding, guessed_words, opened_text, start_of, whole
from modeling.files.json_text import STARTS_AS_JSON, read_json
from modeling.files.sheets import Intake, Origin, Sheet
from modeling.files.workbooks import read_parquet, read_workbook

_WORKBOOK_MARKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheets(file: IO[bytes], intake: Intake) -> list[Sheet]:
    """Pages of one layout come back as one sheet."""
    if not start_of(file):
        raise InputError("The file is empty.")
    sheets: list[Sheet] = []
    unpacker = Unpacker()
    for name, member in unpacker.files("", file):
        try:
            for sheet in _sheets_in(name, member, intake, unpacker):
                if earlier := [one for one in sheets if _same_layout(one, sheet)]:
                    if not earlier[0].full:
                        earlier[0].absorb(sheet)
                elif sheet.cells or sheet.bad_rows:
                    sheets.append(sheet)
        except InputError as error:
            raise InputError(f"{name}: {error}" if name else str(error)) from error
    if not sheets:
        raise InputError("The file has no rows of CSV, JSON, a workbook or Parquet.")
    return sheets


def _same_layout(one: Sheet, other: Sheet) -> bool:
    """JSON leaves out the keys that are blank on a whole page."""
    if one.cells.keys() == other.cells.keys():
        return True
    small, large = sorted([one.whole, other.whole], key=len)
    keyed = {one.origins[0].unit, other.origins[0].unit} == {"record"}
    return keyed and small <= large and len(small) > 1


def _sheets_in(name: str, file: IO[bytes], intake: Intake, unpacker: Unpacker) -> Iterator[Sheet]:
    start = start_of(file)
    if start.startswith(_WORKBOOK_MARKS):
        yield from read_workbook(name, whole(file), intake)
    elif start.startswith(b"PAR1"):
        yield read_parquet(name, whole(file), intake, unpacker)
    elif start:
        yield _read_text(name, file, intake)


def _read_text(name: str, file: IO[bytes], intake: Intake) -> Sheet:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    encoding = intake.wanted.options.encoding or _detected(whole(file), intake)
    sheet = Sheet(Origin(name, "line"), intake)
    with opened_text(file, encoding) as text:
        intake.share_read = lambda: file.tell() / size
        head = text.read(1000)
        text.seek(0)
        if STARTS_AS_JSON.match(head.lstrip("\ufeff")):
            read_json(text, sheet)
        elif head.strip("\ufeff"):
            text.read(head.startswith("\ufeff"))
            read_delimited(text, sheet)
        intake.share_read = float
    return sheet


def _detected(content: bytes, intake: Intake) -> str:
    encoding = detect_encoding(content)
    if words := guessed_words(content, encoding):
        intake.encodings.setdefault(encoding, ", ".join(f"'{word}'" for word in words[:3]))
    else:
        name = encoding.upper().removesuffix("-SIG")
        intake.encodings.setdefault(name if name.startswith("UTF") else "UTF-8", "")
    return encoding

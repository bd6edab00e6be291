"""An upload of any format to its sheets. The content says which format, never the name."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import cast

from modeling.errors import InputError
from modeling.reading.archives import Unpacker
from modeling.reading.delimited import read_delimited
from modeling.reading.files import detect_encoding, opened_text
from modeling.reading.json_text import STARTS_AS_JSON, read_json
from modeling.reading.sheets import Intake, Origin, Sheet
from modeling.reading.workbooks import read_parquet, read_workbook

_WORKBOOK_MARKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NOT_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,20}")


def read_sheets(content: bytes, intake: Intake) -> list[Sheet]:
    """Pages of one layout come back as one sheet."""
    if not content:
        raise InputError("The file is empty.")
    sheets: list[Sheet] = []
    unpacker = Unpacker()
    for name, member in unpacker.files("", content):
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


def _sheets_in(name: str, content: bytes, intake: Intake, unpacker: Unpacker) -> Iterator[Sheet]:
    if content.startswith(_WORKBOOK_MARKS):
        yield from read_workbook(name, content, intake)
    elif content.startswith(b"PAR1"):
        yield read_parquet(name, content, intake, unpacker)
    elif content:
        yield _read_text(name, content, intake)


def _read_text(name: str, content: bytes, intake: Intake) -> Sheet:
    encoding = intake.wanted.options.encoding or _detected(content, intake)
    sheet = Sheet(Origin(name, "line"), intake)
    with opened_text(content, encoding) as text:
        intake.share_read = lambda: cast(io.BytesIO, text.buffer).tell() / len(content)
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
    if encoding.lower().startswith("utf"):
        intake.encodings.setdefault(encoding.upper().removesuffix("-SIG"), "")
    elif content.isascii():
        intake.encodings.setdefault("UTF-8", "")
    else:
        found = dict.fromkeys(word[0] for word in islice(_NOT_ASCII.finditer(content), 20))
        words = [f"'{word.decode(encoding, 'ignore')}'" for word in islice(found, 3)]
        intake.encodings.setdefault(encoding, ", ".join(words))
    return encoding

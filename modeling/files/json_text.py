"""JSON and JSON Lines text to values, one at a time, so that a large file is never whole."""

import json
import re
from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from itertools import chain
from typing import IO, Any

import msgspec

from modeling.common.errors import InputError
from modeling.files.records import TOO_DEEP, add_records
from modeling.files.sheets import MAX_ROWS, Sheet, check_rows

MAX_VALUE_LENGTH = 64 * 2**20
_WINDOW = 2**20
_PIECE = 2**16
STARTS_AS_JSON = re.compile(r'(?:(?://|```).*\n)?\s*(?:\{\s*["}]|\[\s*[\[{"\]])')
_GAP = re.compile(r"[\s,\ufeff]*")
# Numbers stay as written, so that long ids keep every digit.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
# Twice as fast, but only for lines with no flaw.
_STRICT_DECODER = msgspec.json.Decoder(float_hook=str)


def read_json(text: TextIOWrapper, sheet: Sheet) -> None:
    text.reconfigure(newline="\n")  # finds the ends of lines several times faster
    head = [line for _ in range(20) if (line := text.readline(_WINDOW).strip("\ufeff \t\r\n"))]
    text.seek(0)
    try:
        if len(head) > 1 and head[0][0] != "[" and dict in map(type, map(decoded, head[:2])):
            add_records(sheet, chain.from_iterable(_lines(text, sheet)))
        else:
            sheet.origin = sheet.origin._replace(unit="record")
            add_records(sheet, enumerate(_Window(text).values(), start=1))
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def decoded(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except ValueError:
        return None


def _check_size(text: str) -> None:
    """An empty object takes thirty times the room of its text."""
    if len(text) >= MAX_VALUE_LENGTH or text.count("{") + text.count("[") > MAX_ROWS * 2:
        raise InputError(
            f"One JSON record is larger than the limit of {MAX_VALUE_LENGTH // 2**20} MB or "
            f"{MAX_ROWS * 2:,} parts. Save the reviews as JSON Lines, or as a plain list."
        )


def _lines(text: IO[str], sheet: Sheet) -> Iterator[Iterable[tuple[int, object]]]:
    """Numbered records, some hundreds at a time."""
    first = 1
    while piece := text.read(_PIECE):
        _check_size(rest := text.readline(MAX_VALUE_LENGTH))
        lines = (piece + rest).removesuffix("\n").split("\n")
        check_rows(first + len(lines) - 1)
        try:
            values = _STRICT_DECODER.decode(f"[{','.join(lines)}]")
        except ValueError:
            values = None
        if values and len(values) == len(lines) and set(map(type, values)) == {dict}:
            yield enumerate(values, first)
        else:
            yield _one_by_one(enumerate(lines, first), sheet)
        first += len(lines)


def _one_by_one(lines: Iterable[tuple[int, str]], sheet: Sheet) -> Iterator[tuple[int, object]]:
    for number, line in lines:
        if line := line.strip("\ufeff \t\r,"):
            if isinstance(value := decoded(line), dict):
                yield number, value
            else:
                sheet.reject(number, "is not a JSON object", line)


class _Window:
    """The part of a JSON text that is being read."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._held, self._at, self._lines_before = text, "", 0, 0

    def values(self) -> Iterator[object]:
        """The values at the top, or the members of those that are lists."""
        in_list, count = False, 0
        while mark := self._next_mark():
            check_rows((count := count + 1) - 2)  # less the two brackets
            if mark == ("]" if in_list else "["):
                in_list, self._at = not in_list, self._at + 1
            else:
                yield self._value()
        if in_list:
            raise InputError("The JSON ends before its list does. The file may be cut short.")

    def _widen(self) -> bool:
        left = len(self._held) - self._at
        if more := self._text.read(min(max(_WINDOW, 7 * left), MAX_VALUE_LENGTH - left)):
            self._lines_before += self._held.count("\n", 0, self._at)
            self._held, self._at = self._held[self._at :] + more, 0
            _check_size(self._held)
        return bool(more)

    def _next_mark(self) -> str:
        while True:
            self._at = gap.end() if (gap := _GAP.match(self._held, self._at)) else self._at
            if self._at < len(self._held) or not self._widen():
                return self._held[self._at : self._at + 1]

    def _value(self) -> object:
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._held, self._at)
            except json.JSONDecodeError as error:
                at_edge = error.pos > len(self._held) - 20 or error.msg.startswith("Unterminated")
                if not (at_edge and self._widen()):
                    raise InputError(
                        f"Line {self._lines_before + error.lineno} is not valid JSON "
                        f"({error.msg}, at column {error.colno})."
                    ) from None
            else:
                return value

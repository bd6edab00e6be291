"""A file's size, format and encoding. The content says which, never the name."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO

from modeling.common.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
TOO_LARGE = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB."

_FORMATS = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(?:\x03\x04|\x05\x06)",  # as XLSX and ODS are too
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1",
    "tar": rb"(?s)(?=.{0,156}\0).{257}ustar[\0 ]",
    "text": rb"",
}
_NOT_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,40}")
_CONTROLS = set(range(32)).difference(b"\t\n\v\f\r")
_PIECE = 2**20
_MOST_GARBLED = 0.05  # of the words that are not ASCII
_LEAST_CONFIDENCE = 0.02  # chardet's, for which 0.1 is already a good guess

Content = bytes | IO[bytes]


class EncodingQuestion(InputError):
    """The file may be read once the user has chosen its encoding."""


def as_file(content: Content) -> IO[bytes]:
    """At its start, and within the limit."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    if file.seek(0, io.SEEK_END) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    file.seek(0)
    return file


def read_limited(stream: IO[bytes]) -> bytes:
    return as_file(stream.read(MAX_FILE_BYTES + 1)).read()


def start_of(file: IO[bytes], size: int = 512) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def format_of(file: IO[bytes]) -> str:
    start = start_of(file)
    return next(name for name, mark in _FORMATS.items() if re.match(mark, start))


def detect_encoding(file: IO[bytes]) -> tuple[str, list[str]]:
    """The encoding, and if it is a guess, words that are right only if the guess is."""
    sample = start_of(file, 2**16)
    for piece in iter(partial(file.read, _PIECE), b""):
        if not piece.isascii():  # ASCII says nothing of which encoding it is in
            sample = piece + file.read(_PIECE)
            break
    file.seek(0)
    if _is_plainly_utf8(sample):
        return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8", []
    import chardet  # its models take longer to load than most files take to read

    guess = chardet.detect(
        sample,
        max_bytes=len(sample),
        prefer_superset=not sample.isascii(),
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        no_match_encoding=None,
    )
    if (encoding := guess["encoding"]) is None:
        raise InputError("This is not a table or a text file.")
    if encoding.lower().startswith("utf") or sample.isascii():
        return encoding, []
    from ftfy.badness import is_bad  # slow to load, and seldom needed

    found = islice(_NOT_ASCII.finditer(sample), 1000)
    words = list(dict.fromkeys(word[0].decode(encoding, "ignore") for word in found))
    garbled = list(filter(is_bad, words))
    # Ids and numbers lower the confidence too, so the commonest encoding is not held to it.
    unsure = guess["confidence"] < _LEAST_CONFIDENCE and encoding != "Windows-1252"
    if unsure or len(garbled) > _MOST_GARBLED * len(words):
        raise EncodingQuestion(
            f"The encoding is unclear. The best guess, {encoding}, gives "
            f"{(garbled or words)[0]!r}. Choose the encoding. If the file should be UTF-8, "
            "choosing that names the line which is not."
        )
    return encoding, words


def _is_plainly_utf8(sample: bytes) -> bool:
    """Control characters may mean UTF-16, an escape encoding, or no text at all."""
    if sample.startswith(b"%PDF-") or any(code in sample for code in _CONTROLS):
        return False
    try:  # a long sample may end inside a character
        codecs.getincrementaldecoder("utf-8")().decode(sample, final=len(sample) < _PIECE)
    except UnicodeDecodeError:
        return False
    return True


@contextmanager
def opened_text(file: IO[bytes], encoding: str) -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    except UnicodeError as error:
        left = file.tell() - len(getattr(error, "object", b"")) + getattr(error, "start", 0)
        file.seek(0)
        line = 1 + sum(file.read(min(_PIECE, n)).count(b"\n") for n in range(left, 0, -_PIECE))
        raise EncodingQuestion(
            f"Line {line} is not valid {encoding.upper()}. Choose another encoding, unless the "
            "file is cut short or was joined from files in different encodings."
        ) from None
    finally:
        text.detach()  # or it would close the file


def text_of(content: bytes) -> str:
    file = io.BytesIO(content)
    with opened_text(file, detect_encoding(file)[0]) as text:
        return text.read()

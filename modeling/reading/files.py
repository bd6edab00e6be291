"""A file's bytes to text, within the size limit."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from modeling.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
TOO_LARGE = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB."


def read_limited(stream: IO[bytes]) -> bytes:
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    return content


def detect_encoding(content: bytes) -> str:
    is_ascii = content.isascii()
    encoding = chardet.detect(
        content,
        max_bytes=2**16 if is_ascii else len(content),  # the rest would add nothing
        prefer_superset=not is_ascii,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError("This is not a table or a text file. If it is text, choose its encoding.")
    return encoding


@contextmanager
def opened_text(content: bytes, encoding: str) -> Iterator[io.TextIOWrapper]:
    """Decodes as it is read, since a large text can take four times the room of its bytes."""
    try:
        yield io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    except UnicodeError:
        raise _undecodable(content, encoding) from None


def _undecodable(content: bytes, encoding: str) -> InputError:
    line = 1
    try:
        content.decode(encoding)
    except UnicodeError as error:
        line += content[: getattr(error, "start", 0)].decode(encoding, "ignore").count("\n")
    return InputError(
        f"Line {line} is not valid {encoding.upper()}. Choose another encoding, unless the file "
        "is cut short or was joined from files in different encodings."
    )


def text_of(content: bytes) -> str:
    with opened_text(content, detect_encoding(content)) as text:
        return text.read()

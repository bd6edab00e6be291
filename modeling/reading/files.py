"""A file's bytes to text, within the size limit."""

import gzip
import io
import zlib
from typing import IO

import chardet

from modeling.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
TOO_LARGE = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB."


def read_limited(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    return content


def text_of(content: bytes) -> str:
    if content.startswith(b"\x1f\x8b"):
        try:
            content = read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)))
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"The gzip file is damaged: {error}.") from error
    if not content:
        raise InputError("The file is empty.")
    encoding = chardet.detect(
        content,
        max_bytes=len(content),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError("This is not a text file. Save a spreadsheet as CSV, then try again.")
    text = content.decode(encoding)
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise InputError(f"Line {line} has a NUL character, so this is not a text file.")
    return text

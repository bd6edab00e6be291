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
    try:
        text = content.decode(encoding)
        if not encoding.lower().startswith("utf"):
            _refuse_damaged_utf8(content)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(error.encoding, "ignore").count("\n") + 1
        raise InputError(
            f"Line {line} is not valid {error.encoding.upper()}, unlike the rest of the file. "
            "It may be cut short, or joined from files in different encodings."
        ) from error
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise InputError(f"Line {line} has a NUL character, so this is not a text file.")
    return text


def _refuse_damaged_utf8(content: bytes) -> None:
    """One stray byte makes UTF-8 pass for an old encoding, which would garble every accent."""
    readable = content.decode(errors="ignore")
    accents = len(readable) - len(readable.encode("ascii", "ignore"))
    if accents > len(content) - len(readable.encode()):
        content.decode()

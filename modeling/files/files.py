"""A file's bytes to text, within the size limit."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

import chardet

from modeling.errors import InputError

MAX_FILE_BYTES = 512 * 2**20
TOO_LARGE = f"The file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB."

_NOT_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]{0,40}")
_STRETCHES, _STRETCH_BYTES, _WORDS_A_STRETCH = 16, 2**20, 100
_MOST_GARBLED = 0.05  # of the words that are not ASCII
_LEAST_CONFIDENCE = 0.02  # chardet's, for which 0.1 is already a good guess


def read_limited(stream: IO[bytes]) -> bytes:
    content = stream.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    return content


def detect_encoding(content: bytes) -> str:
    is_ascii = content.isascii()
    guess = chardet.detect(
        content,
        max_bytes=2**16 if is_ascii else len(content),  # the rest would add nothing
        prefer_superset=not is_ascii,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        no_match_encoding=None,
    )
    if (encoding := guess["encoding"]) is None:
        raise InputError("This is not a table or a text file. If it is text, choose its encoding.")
    if words := guessed_words(content, encoding):
        from ftfy.badness import is_bad  # slow to load, and seldom needed

        garbled = list(filter(is_bad, words))
        # Ids and numbers lower the confidence too, so the commonest encoding is not held to it.
        unsure = guess["confidence"] < _LEAST_CONFIDENCE and encoding != "Windows-1252"
        if unsure or len(garbled) > _MOST_GARBLED * len(words):
            raise InputError(
                f"The encoding is unclear. The best guess, {encoding}, gives "
                f"{(garbled or words)[0]!r}. Choose the encoding. If the file should be UTF-8, "
                "choosing that names the line which is not."
            )
    return encoding


def guessed_words(content: bytes, encoding: str) -> list[str]:
    """Words from all over the file that are right only if a guessed encoding is."""
    if encoding.lower().startswith("utf") or content.isascii():
        return []
    step = max(len(content) // _STRETCHES, _STRETCH_BYTES)
    found = dict.fromkeys(
        word[0].decode(encoding, "ignore")
        for start in range(0, len(content), step)
        for word in islice(_NOT_ASCII.finditer(content, start, start + step), _WORDS_A_STRETCH)
    )
    return list(found)


@contextmanager
def opened_text(file: IO[bytes], encoding: str) -> Iterator[io.TextIOWrapper]:
    """Decodes as it is read, since a large text can take four times the room of its bytes."""
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    except UnicodeError:
        raise _undecodable(whole(file), encoding) from None
    finally:
        text.detach()  # or it would close the file


def whole(file: IO[bytes]) -> bytes:
    file.seek(0)
    content = file.read()
    file.seek(0)
    return content


def start_of(file: IO[bytes]) -> bytes:
    """Enough to tell the format by."""
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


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
    with opened_text(io.BytesIO(content), detect_encoding(content)) as text:
        return text.read()

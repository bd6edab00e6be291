"""What counts as a word."""

import hashlib
import string
import unicodedata
from collections.abc import Callable, Iterable

import regex
from Stemmer import Stemmer

# Scripts written without spaces have no word boundaries to find, so each character stands alone.
_UNSPACED = r"\p{Han}\p{Hiragana}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}]*"
WORD = regex.compile(rf"{_RUN}(?:['’]{_RUN})*|[{_UNSPACED}]", regex.VERSION1)

_LONGEST_WORD = 60

TEXT_BREAK = b"\xff"  # never part of UTF-8
_BREAKS = string.punctuation.replace("'", "")
_ROUGH_SPLIT = bytes.maketrans(
    (string.ascii_uppercase + _BREAKS).encode(),
    (string.ascii_lowercase + " " * len(_BREAKS)).encode(),
)


def normalise(token: str) -> str:
    """The vocabulary form of a WORD match, or "" for numbers, stray letters and key mashing."""
    word = unicodedata.normalize("NFKC", token).lower().replace("’", "'").removesuffix("'s")
    if word.isdigit() or (len(word) == 1 and word.isascii()) or len(word) > _LONGEST_WORD:
        return ""
    return word


def words_in(text: str) -> list[str]:
    if text.isascii() and text.isalpha():  # one plain word, as most pieces of a corpus are
        return [text.lower()] if 1 < len(text) <= _LONGEST_WORD else []
    return [word for token in WORD.findall(text) if (word := normalise(token))]


def stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """Snowball's. It has none for Chinese or Japanese, whose characters are the words here."""
    try:
        return Stemmer(language).stemWords
    except KeyError:
        return list


def roughly_spaced(texts: Iterable[str]) -> bytes:
    """In UTF-8, with spaces at places that no word spans, and TEXT_BREAK between texts."""
    return (b" %b " % TEXT_BREAK).join(map(str.encode, texts)).translate(_ROUGH_SPLIT)


def rough_pieces(texts: Iterable[str]) -> list[bytes]:
    return roughly_spaced(texts).split()


def word_list(entries: Iterable[str]) -> frozenset[str]:
    """Words as a user typed them, in the form that the vocabulary uses."""
    return frozenset(word for entry in entries for word in words_in(entry))


def wording_key(text: str) -> int:
    """A 63-bit hash, equal for texts that differ only in case or spacing. It is stored."""
    folded = " ".join(text.casefold().split()).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(folded, digest_size=8).digest()) >> 1

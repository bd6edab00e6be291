"""The terms that a search compares: words without their case, accents or endings."""

import threading
import unicodedata
from collections.abc import Iterable
from functools import cache

import regex
import Stemmer

from modeling.common.batches import batched
from modeling.text.words import TEXT_BREAK, rough_pieces

Phrase = tuple[str, ...]

# These scripts put no space around a word, so it is found as a phrase of single characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_ALONE = rf"{_UNSPACED}\p{{Extended_Pictographic}}"
_TERM = regex.compile(rf"[{_ALONE}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{_ALONE}]]+", regex.VERSION1)
# In Russian and Japanese a mark makes another letter.
_IGNORED = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}]\p{M}*)\p{M}|[\p{Variation_Selector}\xad]"
)
_PLAIN = str.maketrans(
    dict.fromkeys("’‘ʼ´`", "'") | dict(zip("øłđıё", "oldie", strict=True)) | {"œ": "oe", "æ": "ae"}
)
# Any other apostrophe parts two words: "l'accueil", and "I'll", which is not "ill".
_INSIDE_A_WORD = regex.compile(r"(?<=\p{L})'(?=[st]\b)")
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_QUOTED_OR_WORD = regex.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]|(\S+)')
_LONGEST_TERM = 60
_LONGEST_PHRASE = 8  # a longer one is looked for in pieces, which bounds the cost of repeated words
_stemming = threading.Lock()  # a stemmer has state


def fold(text: str) -> str:
    """Equal for texts that differ only in case, accents or the shape of their apostrophes."""
    if text.isascii():
        return text.lower().replace("`", "'")
    parted = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN)).lower()
    return unicodedata.normalize("NFC", _IGNORED.sub("", parted)).translate(_PLAIN)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


def _stem(word: str) -> str:
    with _stemming:
        stemmer = _stemmer("russian" if _CYRILLIC.match(word) else "english")
        return str(stemmer.stemWord(word[:_LONGEST_TERM]))


def terms_in(text: str) -> Phrase:
    return tuple(map(_stem, _TERM.findall(_INSIDE_A_WORD.sub("", fold(text)))))


def phrases_in(search: str) -> list[Phrase]:
    """What a text must all have: each word, and each run of words in quotation marks."""
    parts = (quoted or word for quoted, word in _QUOTED_OR_WORD.findall(search))
    pieces = (some for part in parts for some in batched(terms_in(part), _LONGEST_PHRASE))
    return list(dict.fromkeys(map(tuple, pieces)))


class TermWriter(dict[bytes, str]):
    """Gives each text's `terms_in`, with spaces between. It works out a word only once."""

    def __init__(self) -> None:
        super().__init__({TEXT_BREAK: "\n"})

    def __missing__(self, piece: bytes) -> str:
        terms = self[piece] = " ".join(terms_in(piece.decode()))
        return terms

    def lines(self, texts: Iterable[str]) -> list[str]:
        pieces = rough_pieces(text.replace("`", "'") for text in texts)
        return " ".join(filter(None, map(self.__getitem__, pieces))).split("\n")

"""The telling words of a sentence, and a label from those that several sentences share."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

from modeling.text.language import READABLE, stop_words_of
from modeling.text.words import stemmer, words_in

_WORDS_IN_A_LABEL = 3


@lru_cache(maxsize=100_000)
def _stem(word: str, language: int) -> int:
    name = READABLE[language]
    return 0 if word in stop_words_of(name) else crc32(stemmer(name)([word])[0].encode())


def stems_in(sentence: str, language: int) -> dict[int, str]:
    """The checksum of each stem, with a word that has it."""
    return {stem: word for word in words_in(sentence) if (stem := _stem(word, language))}


def shared_words(sentences: Sequence[tuple[str, int]]) -> list[str]:
    found = [stems_in(*sentence) for sentence in sentences]
    words = {stem: word for own in reversed(found) for stem, word in own.items()}
    counts = Counter(stem for own in found for stem in own)
    return [words[stem] for stem, count in counts.most_common(_WORDS_IN_A_LABEL) if count > 1]

"""The telling words of a sentence, and a label for several sentences about one thing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex

from modeling.changes.lexicon import rarity
from modeling.changes.records import Statements
from modeling.text.language import READABLE, stop_words_of
from modeling.text.words import stemmer, words_in

_SENTENCES_TRIED = 12
_FEW_WORDS = 4  # a weight of shared words that says little
_SHORTEST_LABEL, _LONGEST_LABEL = 20, 80
_CLAUSE_BREAK = regex.compile(
    r"\s*(?:[,;:()](?!\d)|[，、；…]|\.{2,}|\s[-–—]\s)\s*"
    r"|\s+(?=(?:and|but|so|because|which|et|mais|und|aber|pero|mas|maar|но)\s)"
)
_LEADING_LINK = regex.compile(
    r"(?i)^(?:and|but|so|also|however|moreover|plus|sadly|unfortunately|et|mais|und|aber)\b[ ,]*"
)
# Against the share of the common words that a label has.
_COST_OF_A_CHARACTER, _COST_OF_A_CUT, _COST_OF_A_PLACE, _COST_OF_A_LANGUAGE = 0.004, 0.15, 0.08, 0.5


class Label(NamedTuple):
    text: str
    word: str  # the most telling that the sentences share


@lru_cache(maxsize=100_000)
def _stem(word: str, language: int) -> int:
    name = READABLE[language]
    return 0 if word in stop_words_of(name) else crc32(stemmer(name)([word])[0].encode())


def stems_in(sentence: str, language: int) -> dict[int, str]:
    """The checksum of each stem, with a word that has it. `language` is a place in READABLE."""
    return {stem: word for word in words_in(sentence) if (stem := _stem(word, language))}


def label_for(
    texts: Sequence[str], languages: Sequence[int], usual: Statements, among: Sequence[int] = ()
) -> Label:
    """A reviewer's own words: a short sentence or clause. The most typical sentences come first.

    Words that are rare among the `usual` statements tell most, and their language is preferred.
    If there are places `among` the texts, it is from one of those.
    """
    found = list(map(stems_in, texts, languages))
    words = {stem: word for own in reversed(found) for stem, word in own.items()}
    uses = Counter(stem for own in found for stem in own)
    shared = usual["stems"][np.isin(usual["stems"], list(uses))]
    usual_uses, language = Counter(shared.tolist()), np.bincount(usual["language"]).argmax()
    rarities = rarity(np.array([usual_uses[stem] for stem in uses]), len(usual)).tolist()
    # The small part settles which word leads where none is shared.
    weight = {stem: (uses[stem] - 0.99) * rare for stem, rare in zip(uses, rarities, strict=True)}
    whole = max(sum(map(weight.__getitem__, own)) for own in found) + _FEW_WORDS

    def merit(place: int, phrase: str, cuts: int) -> float:
        return (
            sum(weight.get(stem, 0) for stem in stems_in(phrase, languages[place])) / whole
            - _COST_OF_A_CHARACTER * len(phrase)
            - _COST_OF_A_CUT * cuts
            - _COST_OF_A_PLACE * place
            - _COST_OF_A_LANGUAGE * (languages[place] != language)
        )

    tried = (among or range(len(texts)))[:_SENTENCES_TRIED]
    phrases = [(place, *phrase) for place in tried for phrase in _phrases(texts[place])]
    best = max(phrases, key=lambda phrase: merit(*phrase))[1]
    word = words[max(weight, key=weight.__getitem__)] if weight else ""
    return Label(f"“{best[:1].upper()}{best[1:]}”", word)


def _phrases(sentence: str) -> Iterator[tuple[str, int]]:
    """Runs of clauses that are short enough, each with how badly it is cut."""
    text = _LEADING_LINK.sub("", " ".join(sentence.split())).rstrip(".!。！ ") or sentence
    if len(text) <= _LONGEST_LABEL:
        yield text, 0
        return
    yield f"{text[:_LONGEST_LABEL].rsplit(' ', 1)[0]}…", 3
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(text)]
    for start in (0, *(end for _, end in breaks)):
        for end in (*(start for start, _ in breaks), len(text)):
            run = text[start:end]
            if _SHORTEST_LABEL <= len(run) <= _LONGEST_LABEL and run.count("(") == run.count(")"):
                yield _LEADING_LINK.sub("", run), 2 * (start > 0) + (end < len(text))

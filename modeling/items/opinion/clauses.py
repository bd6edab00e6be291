"""Which words of a review are about the item that it mentions."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, zip_longest
from typing import NamedTuple

from modeling.items.opinion.lexicon import VERDICT_WORDS

Span = tuple[int, int]

# Stands in for a name, so that "Great Wall" and "sour soup" pass no judgement on themselves.
_MASK = "\0"
_LONGEST_LIST = 8  # phrases
_BEFORE_CONTRAST = 0.5  # in "good but too salty", the second half is the verdict

_SENTENCE_END = r"[.!?\n…]+(?!(?<=\d\.)\d)"
_CONTRAST = r"\b(?:(?<!anything )but|however|although|though|whereas|while|yet|except)\b"
_COMPARISON = r"\b(?:than|instead of|unlike|compared to)\b"
_JOIN = r"[,:()&—–]|\s-+\s|--+|\b(?:and|because|as well as|so(?= (?:i|we)\b))\b"
_BOUNDARY = re.compile(
    rf"(?P<sentence>{_SENTENCE_END})|(?P<contrast>;|{_CONTRAST})"
    rf"|(?P<comparison>{_COMPARISON})|(?P<join>{_JOIN})",
    re.IGNORECASE,
)
_BY_STRENGTH = ("join", "comparison", "contrast", "sentence")


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)


_ARTICLE = _words("the|an?|some")
_PLURAL_VERB = _words(r"(?:are|were)(?:n['’]?t)?|both|all")
_VERB = _words(
    r"(?:is|was|are|were|had|has|have|did|does|do|could|would)(?:n['’]?t)?|came|comes?|tastes?|"
    r"tasted|looks?|looked|seemed|lacked|needed|got|get|order|ordered|try|tried|skip|avoid|"
    r"loved?|liked?|enjoyed|hated?|recommend|shared|went|i|we|it"
)
_NEW_SUBJECT = _words(
    r"(?:the|their|our|my|his|her)(?! (?:best|worst|perfect|most|flavou?rs?|taste|texture|"
    r"portions?|serving|sauce|meat|broth|crust)\b)|he|she|you|there|service|staff|"
    r"(?:i|we)(?! (?:\S+ ){0,3}(?:it|them)\b)"
)
_REFERS_BACK = re.compile(
    r"\W*(?:it|they(?= were| are|['’]re)|both|all (?:of them|were)|everything|these|so|very|"
    r"(?:this|that)(?= is| was| dish| one)|tasted?|"
    r"(?:i |we )?(?:\w+ )?(?:loved?|liked?|enjoyed) (?:it|them))(?!\w)",
    re.IGNORECASE,
)
_EXCLAMATION = re.compile(r"\W*(?:\w+ )?\w+\W*")  # "Really good!"
_WORD = re.compile(rf"[\w{_MASK}]")


class Clause(NamedTuple):
    parts: list[tuple[str, float]]  # the words to judge, names masked, each with its weight
    start: int  # text[start:end] holds the mention and all the parts
    end: int


@dataclass(frozen=True)
class _Phrase:
    start: int
    end: int
    text: str
    after: str  # the strongest boundary between it and the phrase before

    @property
    def names_an_item(self) -> bool:
        return _MASK in self.text

    @property
    def is_bare(self) -> bool:
        """With no verb and no verdict, it says nothing by itself."""
        return not _VERB.search(self.text) and VERDICT_WORDS.isdisjoint(self.text.lower().split())

    @property
    def has_item_as_subject(self) -> bool:
        verb = _VERB.search(self.text)
        return verb is not None and _MASK in self.text[: verb.start()]


def clauses_about(text: str, mentions: Sequence[Span]) -> list[Clause]:
    """One clause for each of the text's mentions."""
    phrases = _phrases(masked(text, mentions))
    starts = [phrase.start for phrase in phrases]
    return [_clause(phrases, bisect_right(starts, start) - 1) for start, _ in mentions]


def sentences_of(text: str, mentions: Sequence[Span] = ()) -> list[Clause]:
    """The whole text, a sentence at a time."""
    sentences: list[list[_Phrase]] = []
    for phrase in _phrases(masked(text, mentions)):
        if phrase.after == "sentence":
            sentences.append([])
        sentences[-1].append(phrase)
    return [Clause(_weighted(run), run[0].start, run[-1].end) for run in sentences]


def masked(text: str, mentions: Sequence[Span]) -> str:
    """The text with its names blanked, and every other character in its place."""
    text = text.replace(_MASK, " ")
    for start, end in mentions:
        text = text[:start] + _MASK * (end - start) + text[end:]
    return text


def _phrases(text: str) -> list[_Phrase]:
    phrases = []
    start, after = 0, "sentence"
    boundaries = [(*match.span(), str(match.lastgroup)) for match in _BOUNDARY.finditer(text)]
    for end, next_start, kind in [*boundaries, (len(text), len(text), "sentence")]:
        if _WORD.search(text, start, end):
            phrases.append(_Phrase(start, end, text[start:end].strip(), after))
            after = kind
        else:
            after = max(after, kind, key=_BY_STRENGTH.index)
        start = next_start
    return phrases


def _clause(phrases: list[_Phrase], own: int) -> Clause:
    head = _head_of_list(phrases, own) if phrases[own].is_bare else own
    last = max(own, head)
    chosen = [phrases[place] for place in sorted({own, head})]
    if phrases[own].after != "comparison":
        following = phrases[last + 1 : last + 1 + _LONGEST_LIST]
        if not phrases[head].has_item_as_subject:
            following = list(dropwhile(_is_rest_of_list, following))
        chosen += _continuation(following)
    return Clause(_weighted(chosen), chosen[0].start, chosen[-1].end)


def _head_of_list(phrases: list[_Phrase], own: int) -> int:
    """The phrase whose verdict a bare name shares: "X and Y were dry", or "loved X and Y"."""
    for place in range(own + 1, min(own + _LONGEST_LIST, len(phrases))):
        phrase = phrases[place]
        if phrase.after != "join":
            break
        if verb := _VERB.search(phrase.text):
            if _PLURAL_VERB.match(phrase.text, verb.start()):
                return place
            break
    for place in range(own - 1, max(own - _LONGEST_LIST, -1), -1):
        if phrases[place + 1].after != "join":
            break
        if not phrases[place].is_bare:
            return own if phrases[place].has_item_as_subject else place
    return own


def _is_rest_of_list(phrase: _Phrase) -> bool:
    """What is said after "we had X and the Y" is said of X too."""
    is_a_thing = phrase.names_an_item or bool(_ARTICLE.match(phrase.text))
    return phrase.after == "join" and is_a_thing and phrase.is_bare


def _continuation(following: list[_Phrase]) -> list[_Phrase]:
    """The phrases that go on about the same thing, up to a change of subject."""
    kept = []
    sentences = 0
    for phrase, then in zip_longest(following, following[1:]):
        if phrase.names_an_item or phrase.after == "comparison":
            break
        if phrase.after == "sentence":
            sentences += 1
            stands_alone = then is None or then.after == "sentence"
            exclaims = stands_alone and _EXCLAMATION.fullmatch(phrase.text)
            if sentences > 1 or not (exclaims or _REFERS_BACK.match(phrase.text)):
                break
        elif _NEW_SUBJECT.match(phrase.text):
            break
        kept.append(phrase)
    return kept


def _weighted(phrases: list[_Phrase]) -> list[tuple[str, float]]:
    turn = max((n for n, phrase in enumerate(phrases) if phrase.after == "contrast"), default=0)
    return [
        (phrase.text, _BEFORE_CONTRAST if n < turn else 1.0) for n, phrase in enumerate(phrases)
    ]

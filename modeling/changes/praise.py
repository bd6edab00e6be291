"""How far praise is from routine: a deed, a person who is named, or a comparison that is won."""

import numpy as np
import regex
from numpy.typing import NDArray

from modeling.reader import answers as column
from modeling.reader.opinions import Opinion

_DEED, _RIVAL = (column.REASON.start + column.REASONS.index(r) for r in ("event", "competition"))
_NAMED = 3.0  # log-odds
# The reader takes any other business that is named for a rival.
_COMPARES = regex.compile(
    r"(?i)\b(?:than|compar\w+|step up|superior|beats?|(?:besser|schöner) als|meilleure?s? qu"
    r"|mieux qu|mejor que|meglio d|melhor (?:do )?que|beter dan|лучше)|比|より"
)
_ROLES = "Chef|Concierge|Desk|Front|Hotel|Manage|Recept|Restaurant|Room|Serv|Staff|Team|Wait"
# Not at the start of a sentence, where any word has a capital. In German, so has any noun.
_NAME = regex.compile(rf"(?<=[\w,] \(?)(?!{_ROLES})\p{{Lu}}\p{{Ll}}{{2,}}")
_GERMAN_NAME = regex.compile(r"(?<=\b(?:Herrn?|Frau|namens) )\p{Lu}")


def names_a_person(text: str, opinion: Opinion, language: str) -> bool:
    """The target is a name, or has one right after it."""
    name = _GERMAN_NAME if language == "de" else _NAME
    return opinion.aspect == "service" and any(
        name.match(text, place) for place in range(opinion.start, opinion.end + 3)
    )


def striking(sentence: str, answers: NDArray[np.float32], *, named: bool) -> float:
    """In log-odds, from the reader's answers for the sentence."""
    rival = answers[_RIVAL] if _COMPARES.search(sentence) else -np.inf
    return float(max(answers[_DEED] + _NAMED * named, rival) + answers[column.GRADE.start] / 2)

"""From an encoder's answers for each token to opinions: what is judged, and how."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from math import exp
from operator import itemgetter
from statistics import mode
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from modeling.reader.answers import ASPECTS, POLARITIES
from modeling.text.sentences import Span

# The columns of a record's tokens.
_INSIDE, _OPENS, _NAMED, _POLARITY, _ASPECT = 0, 1, 2, slice(3, 6), 6
# Log-odds. A missed complaint costs an owner more than a needless row does.
_IN_A_TARGET = -1.4
_LEANING = (0.3, -0.8, 0.0)  # added to each of POLARITIES

# Chinese and Japanese have no spaces, so their targets stay as the tokens give them.
_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{M}\d]+")
_NAME = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?")


class Opinion(NamedTuple):
    start: int  # text[start:end] is the target
    end: int
    aspect: str
    polarity: str
    chances: tuple[float, ...]  # of each of POLARITIES
    named: float  # the chance that it is a particular dish, drink or product
    sure: float  # the chance that it is a target at all


class Opinions:
    """Those of one text. Iterating gives one for each target, in order."""

    def __init__(self, text: str, spans: list[Span], tags: NDArray[np.float16]) -> None:
        self._text, self._spans, self._tags = text, spans, tags.astype(np.float32)

    def __iter__(self) -> Iterator[Opinion]:
        for start, end in self._targets():
            name = _NAME.search(self._text, start, end)
            if name and (opinion := self.about(*name.span())):
                yield opinion

    def about(self, start: int, end: int) -> Opinion | None:
        """What is said of any words, a target or not. None if they are in no sentence."""
        first = bisect_right(self._spans, start, key=itemgetter(1))
        last = bisect_left(self._spans, end, key=itemgetter(0))
        if first >= last:
            return None
        tags = self._tags[first:last]
        mean = (tags.sum(axis=0) / len(tags)).tolist()
        odds = [exp(value + lean) for value, lean in zip(mean[_POLARITY], _LEANING, strict=True)]
        return Opinion(
            start,
            end,
            # A tie goes to the last token, which in English is the noun.
            ASPECTS[int(mode(tags[::-1, _ASPECT].tolist()))],
            POLARITIES[odds.index(max(odds))],
            tuple(value / sum(odds) for value in odds),
            1 / (1 + exp(-mean[_NAMED])),
            1 / (1 + exp(-mean[_INSIDE])),
        )

    def _targets(self) -> list[Span]:
        """Runs of tokens, widened to whole words."""
        targets: list[Span] = []
        previous = -2
        inside = np.flatnonzero(self._tags[:, _INSIDE] > _IN_A_TARGET)
        for token, opens in zip(inside.tolist(), self._tags[inside, _OPENS].tolist(), strict=True):
            reached = targets[-1][1] if targets else 0
            start, end = self._spans[token]
            if end > max(start, reached):
                start, end = self._widened(start, end)
                follows = token == previous + 1 and "\n" not in self._text[reached:start]
                if targets and follows and opens < 0:
                    start = targets.pop()[0]
                targets.append((start, end))
            previous = token
        return targets

    def _widened(self, start: int, end: int) -> Span:
        if rest := _WORD.match(self._text, end - 1):
            end = rest.end()
        while start and _WORD.fullmatch(self._text, start - 1, start + 1):
            start -= 1
        return start, end

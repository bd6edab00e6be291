"""Short passages that, read alone, are clearly for or against an item."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from modeling.items.base import Quote
from modeling.items.mentions import Linker, leaning_of
from modeling.reader import answers as column
from modeling.reader.reading import Depth, Reader
from modeling.text.sentences import Span, sentence_spans
from modeling.text.words import words_in

QUOTES_EACH_WAY = 3
_QUOTES_SAMPLED = 4
LONGEST_QUOTE = 220
CLEAR_LEANING = 0.7
_CLEAR_TONE = 1.0  # log-odds
_FEWEST_WORDS = 2
_MOST_SHARED_WORDS = 0.6
_COST_PER_CHARACTER = 0.001  # of two that are as clear, the shorter reads better
_COST_OF_MORE = 0.2  # a second sentence, or the opposite said of something else


class Candidate(NamedTuple):
    item: int
    quote: Quote
    person: int
    text: str
    name: Span | None  # of the item in `text`. None if the whole review is of the item


def spans_around(text: str, sentences: list[Span], name: Span) -> list[Span]:
    """A name's sentence, alone and with the next, as in "We had soup. It was cold."."""
    place = max(bisect_right(sentences, name[0], key=itemgetter(0)) - 1, 0)
    spans = [(sentences[place][0], last) for _, last in sentences[place : place + 2]]
    return [(a, b) for a, b in spans if a <= name[0] and b >= name[1] and is_quotable(text[a:b])]


def is_quotable(text: str) -> bool:
    return len(text) <= LONGEST_QUOTE and len(words_in(text)) >= _FEWEST_WORDS


def clearness(candidates: Sequence[Candidate], reader: Reader) -> Iterator[float]:
    """Each is read again without its review, as its reader will see it. 0 if it fails."""
    texts = [candidate.text for candidate in candidates]
    readings = reader.read(texts, Depth.CLOSE)
    for number, opinions in enumerate(reader.opinions(texts)):
        _, quote, _, text, name = candidates[number]
        sentences = readings.answers[slice(*readings.offsets[number : number + 2])]
        tones = sentences[:, [column.PRAISE, column.BLAME]].max(axis=0, initial=-_CLEAR_TONE)
        own, opposite = tones.tolist() if quote.favourable else tones.tolist()[::-1]
        if name is None:
            clear = 1 - 2**-own if opposite < 0 else 0
        else:
            opinion = opinions and opinions.about(*name)
            clear = leaning_of(opinion) * (1 if quote.favourable else -1) if opinion else 0
            # A second sentence must go on about the same thing.
            last = readings.start[readings.offsets[number + 1] - 1] if opinion else 0
            if last > name[0] and any(target.start >= last for target in opinions or ()):
                clear = 0
        if clear >= CLEAR_LEANING and own >= max(_CLEAR_TONE, opposite):
            yield (
                clear
                - _COST_PER_CHARACTER * len(text)
                - _COST_OF_MORE * ((opposite > 0) + (len(sentences) > 1))
            )
        else:
            yield 0


def choose_quotes(judged: Iterable[tuple[float, Candidate]]) -> list[Quote]:
    """Clearest first, at most one from each person, and no two nearly alike."""
    quotes: list[Quote] = []
    people: set[int] = set()
    wordings: list[set[str]] = []
    for clear, (_, quote, person, text, _) in sorted(judged, key=itemgetter(0), reverse=True):
        words = set(words_in(text))
        if (
            clear > 0
            and person not in people
            and sum(other.favourable == quote.favourable for other in quotes) < QUOTES_EACH_WAY
            and all(len(words & w) <= _MOST_SHARED_WORDS * len(words | w) for w in wordings)
        ):
            quotes.append(quote)
            people.add(person)
            wordings.append(words)
    return quotes


def sample_quotes(
    reviews: Sequence[tuple[str, str]], items: Sequence[str], rng: np.random.Generator
) -> dict[str, list[str]]:
    """A few sentences on each item, whatever they say, and found without the reader.

    A review is its text, and the item that it is of or "".
    """
    linker = Linker(items, frozenset())
    quotes: dict[str, list[str]] = {item: [] for item in items}
    for place in rng.permutation(len(reviews)).tolist():
        text, subject = reviews[place]
        if subject:
            wanted = len(quotes.get(subject, ())) < _QUOTES_SAMPLED and subject in quotes
            names = {subject: sentence_spans(text)[0]} if wanted and text.strip() else {}
        else:
            mentions = linker.mentions(text, [(match, None) for match in linker.matches(text)])
            names = {items[mention.item]: (mention.start, mention.end) for mention in mentions}
        for item, name in names.items():
            if len(quotes[item]) < _QUOTES_SAMPLED:
                spans = spans_around(text, sentence_spans(text), name)
                quotes[item] += [" ".join(text[start:end].split()) for start, end in spans[-1:]]
    return quotes

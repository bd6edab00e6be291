"""Texts in, and what each of their sentences says out.

The skimmer reads all English. An encoder reads closely the passages that the skimmer cannot pass
as routine, and everything in another language. What a text is found to say depends on it alone.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, partial
from hashlib import sha256
from itertools import compress, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Ints, offsets_of
from modeling.common.batches import batched, text_batches
from modeling.common.progress import Progress, ignore_progress
from modeling.reader import answers as column
from modeling.reader import networks
from modeling.reader.cache import Cache, DiskCache, cache_key, through_cache
from modeling.reader.opinions import Opinions
from modeling.reader.vocabulary import Passage, Tokens
from modeling.text.language import ENGLISH, UNREADABLE, language_of
from modeling.text.sentences import passages, sentence_spans

# A passage is read closely if the skimmer's log-odds reach either.
SHORTLISTED_GRADE, SHORTLISTED_INCIDENT = -1.8, -4.5
LIKELY_AN_INCIDENT = -1.8  # flagged: a missed one costs more than a false one

_CHARACTERS_AT_ONCE = 1_000_000
_CHARACTERS_A_TEXT = 30  # even an empty one takes some room
# The cache is written and progress reported this often, so a stopped run loses little.
_PASSAGES_AT_ONCE = 2000
_SENTENCE_BYTES = 2 * column.SENTENCE_WIDTH
_VECTOR_STEPS = 127


class Depth(Enum):
    """Which English passages the encoder reads."""

    SKIM = auto()
    SHORTLIST = auto()
    CLOSE = auto()


@dataclass(frozen=True)
class Readings:
    """The sentences of some texts, end to end. An unread or wordless text has none."""

    unread: NDArray[np.bool_]  # of each text: its language is not one of READABLE
    offsets: Ints  # of each text's sentences
    start: Ints  # text[start:end] is the sentence
    end: Ints
    answers: NDArray[np.float32]  # the columns before VECTOR
    # Directions, in whole numbers: those multiply exactly, however BLAS splits its work.
    vectors: NDArray[np.int8]


@dataclass(frozen=True)
class Analysis:
    """All that the reader makes of some texts."""

    texts: Sequence[str]
    languages: list[str]  # of each text
    close: Readings
    shortlisted: Readings  # as `surprise` has them
    opinions: list[Opinions | None]


def likeness(first: NDArray[np.int8], second: NDArray[np.int8]) -> NDArray[np.float32]:
    """The cosine of each of the first vectors with each of the second."""
    return first.astype(np.float32) @ second.astype(np.float32).T / np.float32(_VECTOR_STEPS**2)


class _Layout(NamedTuple):
    """The passages of some texts, end to end."""

    languages: list[str]
    passages: list[Passage]
    text: list[int]  # that each is of
    start: list[int]
    english: list[bool]

    def sizes(self) -> Ints:
        """The sentences in each passage."""
        return np.array([len(passage.sentences) for passage in self.passages], np.int64)


def _lay_out(texts: Sequence[str]) -> _Layout:
    layout = _Layout([], [], [], [], [])
    for number, text in enumerate(texts):
        sentences = sentence_spans(text)
        language = language_of(text) if sentences else ENGLISH
        layout.languages.append(language)
        for run in passages(sentences) if language != UNREADABLE else ():
            layout.passages.append(Passage.of(text, run))
            layout.text.append(number)
            layout.start.append(run[0][0])
            layout.english.append(language == ENGLISH)
    return layout


@dataclass(frozen=True)
class Reader:
    cache: Cache = field(default_factory=DiskCache)
    weights: Path = networks.WEIGHTS

    @cached_property
    def fingerprint(self) -> bytes:
        """Of all its networks, for a cache of what is made from their answers."""
        names = networks.SKIMMER, networks.ENGLISH_ENCODER, networks.MULTILINGUAL_ENCODER
        each = (networks.network(name, self.weights).fingerprint for name in names)
        return sha256(b"".join(each)).digest()

    def read(
        self,
        texts: Sequence[str],
        depth: Depth = Depth.SHORTLIST,
        on_progress: Progress = ignore_progress,
    ) -> Readings:
        steps = _steps(texts, on_progress)
        parts = [self._read(_lay_out(some), depth, report) for some, report in steps]
        if len(parts) == 1:
            return parts[0]
        joined = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in ("unread", "start", "end", "answers", "vectors")
        }
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        return Readings(offsets=offsets_of(sizes), **joined)

    def opinions(
        self, texts: Sequence[str], on_progress: Progress = ignore_progress
    ) -> Iterator[Opinions | None]:
        """For each text in turn, or None if it is unread. Every passage is read closely."""
        for some, report in _steps(texts, on_progress):
            layout = _lay_out(some)
            records = self._read_closely(layout, range(len(layout.passages)), report)
            yield from self._opinions(some, layout, records)

    def analyse(
        self, texts: Sequence[str], on_progress: Progress = ignore_progress
    ) -> Iterator[Analysis]:
        """As many texts at a time as fit in memory. Every passage is read closely, and once."""
        return starmap(self._analyse, _steps(texts, on_progress))

    def _analyse(self, texts: Sequence[str], on_progress: Progress) -> Analysis:
        layout = _lay_out(texts)
        records = self._read_closely(layout, range(len(layout.passages)), on_progress)
        at_depth = partial(_readings, layout, self._skim(layout), read_closely=lambda _: records)
        opinions = list(self._opinions(texts, layout, records))
        return Analysis(
            texts, layout.languages, at_depth(Depth.CLOSE), at_depth(Depth.SHORTLIST), opinions
        )

    def _opinions(
        self, texts: Sequence[str], layout: _Layout, records: dict[int, bytes]
    ) -> Iterator[Opinions | None]:
        tokens: dict[int, Tokens] = {}
        for english in set(layout.english):
            own = {p: one for p, one in enumerate(layout.passages) if layout.english[p] == english}
            found = self._encoder(english).vocabulary.tokenise(list(own.values()))
            tokens |= zip(own, found, strict=True)
        edges = np.searchsorted(layout.text, np.arange(len(texts) + 1)).tolist()
        for text, language, (first, last) in zip(
            texts, layout.languages, pairwise(edges), strict=True
        ):
            spans, tags = [], []
            for place in range(first, last):
                passage, start = layout.passages[place], layout.start[place]
                vocabulary = self._encoder(layout.english[place]).vocabulary
                spans += [
                    (start + a, start + b) for a, b in vocabulary.spans(passage, tokens[place])
                ]
                tags.append(records[place][len(passage.sentences) * _SENTENCE_BYTES :])
            rows = np.frombuffer(b"".join(tags), "<f2").reshape(-1, networks.TOKEN_WIDTH)
            yield None if language == UNREADABLE else Opinions(text, spans, rows)

    def _read(self, layout: _Layout, depth: Depth, on_progress: Progress) -> Readings:
        read_closely = partial(self._read_closely, layout, on_progress=on_progress)
        return _readings(layout, self._skim(layout), depth, read_closely)

    def _skim(self, layout: _Layout) -> NDArray[np.float32]:
        """A row for each sentence, of zeros unless it is English."""
        english = np.array(layout.english, bool).repeat(layout.sizes())
        answers = np.zeros((len(english), column.SENTENCE_WIDTH), np.float32)
        skimmed = list(compress(layout.passages, layout.english))
        records = self._records(networks.network(networks.SKIMMER, self.weights), skimmed)
        answers[english] = _sentence_rows(records, skimmed)
        return answers

    def _encoder(self, english: bool) -> networks.Network:
        name = networks.ENGLISH_ENCODER if english else networks.MULTILINGUAL_ENCODER
        return networks.network(name, self.weights)

    def _read_closely(
        self, layout: _Layout, places: Sequence[int], on_progress: Progress
    ) -> dict[int, bytes]:
        found: dict[int, bytes] = {}
        for english in (True, False):
            own = [place for place in places if layout.english[place] == english]
            # Passages of like length fill the network's calls.
            own.sort(key=lambda place: len(layout.passages[place].text))
            for some in batched(own, _PASSAGES_AT_ONCE):
                on_progress("", len(found) / len(places))
                records = self._records(self._encoder(english), [layout.passages[p] for p in some])
                found.update(zip(some, records, strict=True))
        return found

    def _records(self, network: networks.Network, wanted: Sequence[Passage]) -> list[bytes]:
        key_of = {
            passage: cache_key(network.fingerprint, f"{passage.sentences}{passage.text}")
            for passage in wanted
        }
        records = through_cache(self.cache, key_of, network.records)
        return [records[passage] for passage in wanted]


def _readings(
    layout: _Layout,
    skimmed: NDArray[np.float32],
    depth: Depth,
    read_closely: Callable[[list[int]], dict[int, bytes]],
) -> Readings:
    sizes, english, answers = layout.sizes(), np.array(layout.english, bool), skimmed.copy()

    def reaching(answer: int, odds: float) -> NDArray[np.bool_]:
        """The passages in which some sentence does."""
        passage = np.arange(len(sizes)).repeat(sizes)
        return np.bincount(passage[answers[:, answer] >= odds], minlength=len(sizes)) > 0

    harmless = english & ~reaching(column.INCIDENT, SHORTLISTED_INCIDENT)
    close = ~english | (depth == Depth.CLOSE)
    if depth == Depth.SHORTLIST:
        close = ~harmless | reaching(column.GRADE.start, SHORTLISTED_GRADE)
    places = np.flatnonzero(close).tolist()
    by_place = read_closely(places)
    answers[close.repeat(sizes)] = _sentence_rows(
        [by_place[place] for place in places], [layout.passages[place] for place in places]
    )
    if depth == Depth.SHORTLIST:
        # The encoder now and then sees harm in plain praise, and grades it as harm.
        overruled = (harmless & reaching(column.INCIDENT, LIKELY_AN_INCIDENT)).repeat(sizes)
        answers[overruled] = skimmed[overruled]

    spans = np.array([span for p in layout.passages for span in p.sentences], np.int64)
    start, end = spans.reshape(-1, 2).T + np.array(layout.start, np.int64).repeat(sizes)
    vectors = answers[:, column.VECTOR]
    length = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)).clip(min=1e-6)
    text = np.array(layout.text, np.int64).repeat(sizes)
    return Readings(
        unread=np.array([language == UNREADABLE for language in layout.languages], bool),
        offsets=offsets_of(np.bincount(text, minlength=len(layout.languages))),
        start=start,
        end=end,
        answers=answers[:, : column.VECTOR.start].copy(),
        vectors=np.rint(vectors / length * _VECTOR_STEPS).astype(np.int8),
    )


def _sentence_rows(records: list[bytes], read: list[Passage]) -> NDArray[np.float16]:
    rows = (r[: len(p.sentences) * _SENTENCE_BYTES] for r, p in zip(records, read, strict=True))
    return np.frombuffer(b"".join(rows), "<f2").reshape(-1, column.SENTENCE_WIDTH)


def _steps(texts: Sequence[str], on_progress: Progress) -> Iterator[tuple[Sequence[str], Progress]]:
    """As many texts as fit in memory at once, and what reports the share of them that is done."""
    for batch in list(text_batches(texts, _CHARACTERS_AT_ONCE, overhead=_CHARACTERS_A_TEXT)) or [
        range(0)
    ]:

        def report(_: str, share: float, batch: range = batch) -> None:
            on_progress("Reading reviews", (batch.start + share * len(batch)) / max(len(texts), 1))

        report("", 0)
        yield texts[batch.start : batch.stop], report

"""Texts in, and a record of what each says out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from modeling.changes.praise import names_a_person, striking
from modeling.changes.records import MOST_STEMS, RECORD_FORMAT, STATEMENT, Statements
from modeling.changes.wording import stems_in
from modeling.common.progress import Progress, ignore_progress
from modeling.reader import answers as column
from modeling.reader.cache import cache_key, through_cache
from modeling.reader.opinions import Opinion
from modeling.reader.reading import LIKELY_AN_INCIDENT, Analysis, Reader
from modeling.text.language import READABLE

_SURE_TARGET, _SURE_POLARITY = 0.5, 0.6  # chances


def read_records(
    texts: Sequence[str], reader: Reader, on_progress: Progress = ignore_progress
) -> list[bytes]:
    return [
        record for analysis in reader.analyse(texts, on_progress) for record in _records(analysis)
    ]


def cached_records(
    texts: Sequence[str], reader: Reader, on_progress: Progress = ignore_progress
) -> list[bytes]:
    """For a caller that stores none itself: the reader's cache keeps them."""
    key_of = {text: cache_key(reader.fingerprint, f"{RECORD_FORMAT} {text}") for text in texts}
    records = through_cache(
        reader.cache, key_of, lambda new: read_records(new, reader, on_progress)
    )
    return [records[text] for text in texts]


def _records(analysis: Analysis) -> Iterator[bytes]:
    close, flagged = analysis.close, analysis.shortlisted.answers
    rows = np.zeros(len(close.start), STATEMENT)
    rows["start"], rows["end"], rows["vector"] = close.start, close.end, close.vectors
    rows["notable"] = close.answers[:, column.GRADE.start]
    rows["praise"], rows["blame"] = close.answers[:, [column.PRAISE, column.BLAME]].T
    for text, language, opinions, (first, last) in zip(
        analysis.texts,
        analysis.languages,
        analysis.opinions,
        pairwise(close.offsets.tolist()),
        strict=True,
    ):
        own = rows[first:last]
        if opinions and len(own):
            own["language"] = READABLE.index(language)
            worst = flagged[first:last, column.INCIDENT].argmax()
            if flagged[first + worst, column.INCIDENT] >= LIKELY_AN_INCIDENT:
                own["incident"][worst] = 1 + flagged[first + worst, column.KIND].argmax()
            clear = list(filter(_is_clear, opinions))
            _note_aspects(own, clear)
            names = [one.start for one in clear if names_a_person(text, one, language)]
            for place, (start, end) in enumerate(own[["start", "end"]].tolist()):
                stems = list(stems_in(text[start:end], READABLE.index(language)))[:MOST_STEMS]
                own["stems"][place, : len(stems)] = stems
                named = any(start <= name < end for name in names)
                answers = close.answers[first + place]
                own["striking"][place] = striking(text[start:end], answers, named=named)
        yield own.tobytes()


def _is_clear(opinion: Opinion) -> bool:
    sure = opinion.sure >= _SURE_TARGET and max(opinion.chances) >= _SURE_POLARITY
    return sure and opinion.polarity != "neutral"


def _note_aspects(own: Statements, opinions: Iterable[Opinion]) -> None:
    for opinion in opinions:
        sentence = own["start"].searchsorted(opinion.start, "right") - 1
        side = "praised" if opinion.polarity == "positive" else "criticised"
        own[side][sentence] |= 1 << column.ASPECTS.index(opinion.aspect)

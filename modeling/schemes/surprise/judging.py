"""From what each sentence says to a review's score and explanation.

A review is as surprising as its most surprising sentence, so the rest neither lift nor bury it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modeling.common.arrays import Floats, Ints, offsets_of, rows_of, whole_rows
from modeling.common.progress import Progress, ignore_progress, progress_within
from modeling.reader import answers as column
from modeling.reader.reading import LIKELY_AN_INCIDENT, Reader, Readings, likeness
from modeling.schemes.explanations import Explanations

_UNRELATED = 0.3  # the least likeness
_MOST_COMPARED = 6000  # sentences of a venue
_BLOCK = 500

Earlier = Mapping[int, NDArray[np.int8]]  # by venue, the vectors of sentences judged before


def copies(texts: Sequence[str], readings: Readings, venue: Ints) -> NDArray[np.bool_]:
    """For each sentence: whether another review of its venue has it word for word."""
    text = rows_of(readings.offsets)
    places = np.column_stack((venue[text], text, readings.start, readings.end)).tolist()
    said = [((own, texts[review][start:end]), review) for own, review, start, end in places]
    reviews = Counter(sentence for sentence, _ in set(said))
    return np.array([reviews[sentence] > 1 for sentence, _ in said], bool)


def echoes(readings: Readings, venue: Ints, wanted: Ints) -> Floats:
    """For these sentences, in rising order: the likeness of the nearest in another review.

    `venue` is of each text, and sorted.
    """
    text, found = rows_of(readings.offsets), np.zeros(len(wanted))
    edges = readings.offsets[np.flatnonzero(np.diff(venue, prepend=-1, append=-1))]
    for (first, last), (begin, stop) in zip(
        pairwise(edges.tolist()), pairwise(np.searchsorted(wanted, edges).tolist()), strict=True
    ):
        # A corpus orders a venue's reviews by checksum, so the first ones are a fair sample.
        others = slice(first, min(last, first + _MOST_COMPARED))
        for start in range(begin, stop, _BLOCK):
            block = slice(start, min(start + _BLOCK, stop))
            own = wanted[block]
            alike = likeness(readings.vectors[own], readings.vectors[others])
            found[block] = alike.max(1, initial=_UNRELATED, where=text[own, None] != text[others])
    return found


def earlier_echoes(readings: Readings, venue: Ints, earlier: Earlier) -> Floats:
    """For each sentence: the likeness of the nearest among its venue's latest earlier ones."""
    found = np.zeros(len(readings.start))
    for own, vectors in earlier.items():
        first, last = readings.offsets[np.searchsorted(venue, [own, own + 1])].tolist()
        for start in range(first, last, _BLOCK):
            block = slice(start, min(start + _BLOCK, last))
            alike = likeness(readings.vectors[block], vectors[-_MOST_COMPARED:])
            found[block] = alike.max(1, initial=_UNRELATED)
    return found


WORDLESS_SCORE = -1.0
_HIGHEST_GAIN = 3.0

# Log-odds.
_SURELY_AN_INCIDENT = 1.5  # from here a flagged one also goes to the top
_NOTABLE = 0.2
# Striking language could not be learned.
_REASON = {"problem": -0.4, "competition": -1.3, "event": -0.8, "linguistic": np.inf}
_ECHO, _USUAL_ECHO = 2.5, 0.6  # taken off for each unit of likeness above the usual
_COPY = 3.0  # and this for a sentence that another review has word for word
_WORD_FOR_WORD = 0.98  # the likeness, where only a sentence's vector is at hand
# Added for each e-fold of the characters that are more than routine: detail is news.
_DETAIL, _SOME_DETAIL, _FULL_DETAIL = 0.8, 70, 200
# Taken off for each e-fold of characters past these: more sentences have more tries.
_LENGTH, _SHORT_REVIEW = 1.0, 200

_CANDIDATES = 4  # of a review's sentences
_CHARACTERS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Verdicts:
    """One row for each review."""

    scores: Floats  # the expected gain; NaN if unread
    explanations: Explanations
    # For schemes learned from votes.
    highest: NDArray[np.float16]  # of each of its sentences' answers
    vectors: NDArray[np.int8]  # of the sentence behind its score


def chance(odds: Any) -> Floats:
    return 1 / (1 + np.exp(-np.asarray(odds, np.float64).clip(-50, 50)))


def judge(
    texts: Sequence[str],
    venue: Ints,
    reader: Reader,
    on_progress: Progress = ignore_progress,
    *,
    earlier: Earlier | None = None,
) -> Verdicts:
    """`venue` is of each text, and sorted. What was said `earlier` counts, and is not judged."""
    parts = []
    for rows in _whole_venues(texts, venue):
        report = progress_within(rows, len(texts), on_progress)
        readings = reader.read(texts[rows], on_progress=report)
        parts.append(_judge_readings(texts[rows], readings, venue[rows], earlier or {}))
    return _joined(parts)


def _whole_venues(texts: Sequence[str], venue: Ints) -> Iterator[slice]:
    """Only the sentences of a few venues are held at once."""
    edges = np.flatnonzero(np.diff(venue, prepend=-1, append=-1))
    characters = offsets_of(np.fromiter(map(len, texts), np.int64))[edges]
    for venues in whole_rows(characters, _CHARACTERS_AT_ONCE):
        yield slice(int(edges[venues.start]), int(edges[venues.stop]))


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return type(parts[0])(*map(_joined, columns))


def _judge_readings(
    texts: Sequence[str], readings: Readings, venue: Ints, earlier: Earlier
) -> Verdicts:
    sizes = np.diff(readings.offsets)
    worded = np.flatnonzero(sizes)
    firsts = readings.offsets[worded]

    def of_each(values: NDArray[Any], otherwise: float = 0) -> NDArray[Any]:
        whole = np.full((len(venue), *values.shape[1:]), otherwise, values.dtype)
        whole[worded] = values
        return whole

    answers = readings.answers
    harmful = answers[:, column.INCIDENT] >= LIKELY_AN_INCIDENT
    heard = earlier_echoes(readings, venue, earlier)
    copied = copies(texts, readings, venue) | (heard >= _WORD_FOR_WORD)
    grades = _in_context(readings, venue, copied, harmful, heard)
    gain = (chance(grades) * [1, 2]).sum(axis=1)
    gain += (
        harmful * chance(answers[:, column.INCIDENT] - _SURELY_AN_INCIDENT) * (_HIGHEST_GAIN - gain)
    )
    # An incident is told by its likeliest sentence, which no other review has a say in.
    telling = np.where(harmful, answers[:, column.INCIDENT], gain)
    best = np.lexsort((-telling, ~harmful, rows_of(readings.offsets)))[firsts]
    highest = np.maximum.reduceat(answers, firsts)

    is_incident = harmful[best]
    stands_out = is_incident | (grades[best, 0] >= _NOTABLE)
    reasons, polarity = _why(answers[best], highest, stands_out, is_incident)
    scores = np.where(
        readings.unread, np.nan, of_each(np.maximum.reduceat(gain, firsts), WORDLESS_SCORE)
    )
    incident = of_each(is_incident * (1 + answers[best, column.KIND].argmax(axis=1)))
    explanations = Explanations(
        reasons=of_each(reasons),
        polarity=of_each(polarity),
        start=of_each(readings.start[best]) * (sizes > 1),
        end=of_each(readings.end[best]) * (sizes > 1),
        notable=of_each(stands_out),
        incident=incident,
        unread=readings.unread,
    )
    return Verdicts(
        scores, explanations, of_each(highest.astype(np.float16)), of_each(readings.vectors[best])
    )


def among_the_first(
    scores: Floats, venue: Ints, allowed: Ints, incident: Ints
) -> NDArray[np.bool_]:
    """Every incident, and each venue's `allowed` highest others. `venue` is sorted."""
    order = np.lexsort((-scores, incident > 0, venue))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(venue, venue)
    return (incident > 0) | ((place < allowed[venue]) & ~np.isnan(scores))


def _in_context(
    readings: Readings,
    venue: Ints,
    copied: NDArray[np.bool_],
    harmful: NDArray[np.bool_],
    heard: Floats,
) -> Floats:
    """Each sentence's log-odds of the grades, given its review and the venue's other reviews."""
    text, grades = rows_of(readings.offsets), readings.answers[:, column.GRADE].astype(np.float64)
    order = np.lexsort((-grades[:, 0], text))
    candidates = np.sort(order[np.arange(len(order)) - readings.offsets[text] < _CANDIDATES])
    echo = np.full(len(text), np.inf)
    echo[candidates] = np.maximum(echoes(readings, venue, candidates), heard[candidates])
    echo[harmful] = _USUAL_ECHO
    grades -= (_ECHO * (echo - _USUAL_ECHO) + _COPY * (copied & ~harmful))[:, None]

    characters = readings.end - readings.start
    detail = np.bincount(text, characters * chance(grades[:, 0])).clip(5, _FULL_DETAIL)
    length = np.bincount(text, characters).clip(min=_SHORT_REVIEW)
    shift = _DETAIL * np.log(detail / _SOME_DETAIL) - _LENGTH * np.log(length / _SHORT_REVIEW)
    return grades + shift[text, None]


def _why(
    best: NDArray[np.float32],
    highest: NDArray[np.float32],
    stands_out: NDArray[np.bool_],
    is_incident: NDArray[np.bool_],
) -> tuple[Ints, Ints]:
    """The reasons and the tone: of the sentence that stands out, or else of the whole review."""
    tone = np.where(stands_out[:, None], best, highest)
    praise, blame = tone[:, column.PRAISE] > 0, (tone[:, column.BLAME] > 0) | is_incident
    polarity = np.where(is_incident, -1, praise.astype(np.int64) - blame)

    problem, competition = map(column.REASONS.index, ("problem", "competition"))
    odds = best[:, column.REASON].copy()
    # Owners look for every mention of a rival, even one in another sentence.
    odds[:, competition] = highest[:, column.REASON][:, competition]
    applies = odds >= [_REASON[name] for name in column.REASONS]
    applies[:, problem] = (applies[:, problem] & blame) | is_incident
    return (applies << np.arange(len(column.REASONS))).sum(axis=1), polarity

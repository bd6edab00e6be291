"""A study's votes as arrays, loaded fast enough to recompute the results after every vote."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from django.db import connection, transaction
from django.db.models import Count

from annotation.models.operations.jobs import Pulse
from annotation.models.studies import Judge, Study, Vote
from modeling.common.arrays import Ints
from modeling.stats.judges import Verdicts
from modeling.stats.votes import NONE, Votes, longer_of, renumbered

_PAIR_COLUMNS = "id", "number", "group_id", "scheme_a", "scheme_b", "length_a - length_b"
_ANNOTATOR_COLUMNS = "id", "number", "CAST(excluded AS INTEGER)"
_STUDIES_REMEMBERED = 8
_VOTES_WORTH_READING = 20_000


class VoteColumns(NamedTuple):
    votes: Votes  # with database ids for its venues, which are the pairs' groups, and no categories
    pair_numbers: Ints  # of the votes' pairs


@dataclass
class _Remembered:
    """Rows that this process has read. A vote or a pair never changes, but a vote may go."""

    votes: dict[int, Ints] = field(default_factory=dict)  # by question
    pairs: Ints | None = None


@lru_cache(_STUDIES_REMEMBERED)
def _remembered(study_id: int, created_at: datetime, restored_at: datetime | None) -> _Remembered:
    return _Remembered()


def vote_columns(study: Study, question: int = 0) -> VoteColumns:
    """Annotators go by their numbers. `question` counts from 0."""
    remembered = _remembered(study.pk, study.created_at, Pulse.last_restore())
    # Votes come first, so the pairs and annotators that they name are sure to be found.
    serial, pair_id, annotator_id, a_first, answer = _vote_rows(study, question, remembered.votes)
    (voters, voter), (voted, pair) = renumbered(annotator_id), renumbered(pair_id)

    people = _columns("annotator", _ANNOTATOR_COLUMNS, _of(study))
    ids, numbers, excluded = people[:, np.argsort(people[1])]
    annotator = _places(voters, ids)[voter]

    pairs = _pair_rows(study, voted, remembered)
    _, pair_numbers, group, a, b, gap = pairs.take(_places(voted, pairs[0]), axis=1)

    # The order of a file of votes, so that sums come out the same to the last digit.
    order = np.argsort(annotator * len(voted) + pair)
    annotator, pair, answer = annotator[order], pair[order], answer[order]
    left = np.where(a_first[order], a[pair], b[pair])
    right = (a + b)[pair] - left
    votes = Votes(
        list(study.schemes),
        list(map(str, numbers.tolist())),
        venues=[],
        categories=[],
        annotator=annotator,
        pair=pair,
        choice=np.select([answer == 0, answer == 1], [left, right], NONE),
        left=left,
        right=right,
        longer=longer_of(a, b, gap)[pair],
        venue=group[pair],
        category=np.full(len(pair), NONE),
        excluded=(excluded == 1)[annotator],
        serial=serial[order],
    )
    return VoteColumns(votes, pair_numbers)


def read_ahead() -> None:
    """For a process that starts, so that the first look at a large study is as quick as any."""
    sized = Study.visible().annotate(size=Count("votes")).filter(size__gte=_VOTES_WORTH_READING)
    for study in sized.order_by("-pk")[:_STUDIES_REMEMBERED]:
        vote_columns(study)


def with_groups(votes: Votes) -> Votes:
    """Groups go by their keys, as in the exports."""
    ids, venue = renumbered(votes.venue)
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT "key", category FROM annotation_pairgroup WHERE {_among(ids)} ORDER BY id'
        )
        venues = cursor.fetchall()
    categories = sorted({category for _, category in venues if category})
    places = {category: place for place, category in enumerate(categories)}
    category = np.array([places.get(category, NONE) for _, category in venues], np.int64)
    return replace(
        votes,
        venues=[key for key, _ in venues],
        categories=categories,
        venue=venue,
        category=category[venue],
    )


def verdicts_on(study: Study, columns: VoteColumns, question: int) -> Iterator[Verdicts]:
    """Each judge's, on the pairs that have votes."""
    votes, numbers = columns
    for judge in study.judges.all():
        a, b = np.zeros((2, len(numbers)), np.int64)
        a[votes.pair], b[votes.pair] = votes.offered
        letters = judge.letters(question)
        if (letters != Judge.NO_VERDICT).any():
            said = letters[numbers - 1]
            choice = np.select([said == Judge.FOR_A, said == Judge.FOR_B], [a, b], NONE)
            judged = np.flatnonzero(said != Judge.NO_VERDICT)
            yield Verdicts(judge.name, judged, choice[judged])


def _vote_rows(study: Study, question: int, remembered: dict[int, Ints]) -> Ints:
    """Without surplus votes. Reads only those that are new."""
    letter = f"substr(more_answers, {question:d}, 1)" if question else "substr(answer, 1, 1)"
    answer = f"CASE {letter} WHEN 'f' THEN 0 WHEN 's' THEN 1 ELSE 2 END"
    columns = "id", "pair_id", "annotator_id", "CAST(a_first AS INTEGER)", answer
    known = remembered.get(question, np.zeros((len(columns), 0), np.int64))
    latest = int(known[0].max(initial=0))
    if study.votes.filter(pk__lte=latest).count() != known.shape[1]:  # some were undone
        known = known[:, np.isin(known[0], _columns("vote", ("id",), _of(study)))]
    rows = np.hstack([known, _columns("vote", columns, f"{_of(study)} AND id > {latest}")])
    # If this transaction were rolled back, SQLite would give its ids to other votes.
    transaction.on_commit(partial(remembered.update, {question: rows}))
    surplus = list(Vote.surplus([study])) if study.votes_per_pair else []
    return rows[:, ~np.isin(rows[0], surplus)] if surplus else rows


def _pair_rows(study: Study, wanted: Ints, remembered: _Remembered) -> Ints:
    if remembered.pairs is None:
        if len(wanted) <= study.pair_count / 10 or not study.pair_count:
            return _columns("pair", _PAIR_COLUMNS, _among(wanted))
        remembered.pairs = _columns("pair", _PAIR_COLUMNS, _of(study))
    return remembered.pairs


def _columns(table: str, expressions: tuple[str, ...], where: str) -> Ints:
    """Each column comes as one string.

    The first reading of 100,000 votes and their pairs takes 145 ms so, and 255 ms as plain rows.
    """
    postgres = connection.vendor == "postgresql"
    join = "string_agg(({})::text, ',')" if postgres else "group_concat({})"
    joined = ", ".join(map(join.format, expressions))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {joined} FROM annotation_{table} WHERE {where}")
        return np.array([np.fromstring(t or "", np.int64, sep=",") for t in cursor.fetchone()])


def _of(study: Study) -> str:
    return f"study_id = {study.pk:d}"


def _among(ids: Ints) -> str:
    """Written out, because the databases limit the number of parameters."""
    return f"id IN ({','.join(map(str, [0, *ids.tolist()]))})"


def _places(wanted: Ints, ids: Ints) -> Ints:
    """Where each wanted id stands in `ids`."""
    order = np.argsort(ids, kind="stable")
    return order[np.searchsorted(ids[order], wanted)]

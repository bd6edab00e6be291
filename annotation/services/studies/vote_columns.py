"""A study's votes as arrays, loaded fast enough to recompute the results after every vote."""

from dataclasses import replace
from datetime import datetime
from functools import lru_cache

import numpy as np
from django.db import connection

from annotation.models import Study, Vote
from modeling.common.arrays import Ints
from modeling.stats.votes import NONE, Votes, longer_of, renumbered

# Small columns ride in the low digits of an id, because each column costs a pass over the rows.
_VOTES = (
    "id",
    "pair_id",
    "annotator_id * 6 + CASE WHEN a_first THEN 3 ELSE 0 END"
    " + CASE answer WHEN 'first' THEN 0 WHEN 'second' THEN 1 ELSE 2 END",
)
_PAIRS = (
    "id",
    f"((group_id * {Study.MOST_SCHEMES} + scheme_a) * {Study.MOST_SCHEMES} + scheme_b) * 3"
    " + CASE WHEN length_a < length_b THEN 0 WHEN length_a = length_b THEN 1 ELSE 2 END",
)
_ANNOTATORS = ("id", "number * 2 + CASE WHEN excluded THEN 1 ELSE 0 END")
_STUDIES_REMEMBERED = 8


class _Remembered:
    """Rows that this process has read. A vote or a pair never changes, but a vote may go."""

    votes: Ints = np.zeros((len(_VOTES), 0), np.int64)
    pairs: Ints | None = None


@lru_cache(_STUDIES_REMEMBERED)
def _remembered(study_id: int, created_at: datetime) -> _Remembered:
    return _Remembered()


def votes_of(study: Study) -> Votes:
    """Annotators go by their numbers and venues by their keys, as in the exports."""
    votes = votes_by_venue_id(study)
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


def votes_by_venue_id(study: Study) -> Votes:
    """With database ids for venues, and no categories."""
    # Votes come first, so the pairs and annotators that they name are sure to be found.
    serial, pair_id, packed = _vote_rows(study)
    (voters, voter), shown = renumbered(packed // 6), packed % 6
    voted, pair = renumbered(pair_id)

    ids, packed = _columns("annotator", _ANNOTATORS, _of(study))
    by_number = np.argsort(packed)
    numbers, excluded = np.divmod(packed[by_number], 2)
    annotator = _places(voters, ids[by_number])[voter]

    ids, packed = _pair_rows(study, voted)
    rest, gap = np.divmod(packed[_places(voted, ids)], 3)
    rest, b = np.divmod(rest, Study.MOST_SCHEMES)
    venue, a = np.divmod(rest, Study.MOST_SCHEMES)

    order = np.argsort(annotator * len(voted) + pair)
    annotator, pair, shown = annotator[order], pair[order], shown[order]
    left = np.where(shown >= 3, a[pair], b[pair])
    right, answer = (a + b)[pair] - left, shown % 3
    return Votes(
        list(study.schemes),
        list(map(str, numbers.tolist())),
        venues=[],
        categories=[],
        annotator=annotator,
        pair=pair,
        choice=np.select([answer == 0, answer == 1], [left, right], NONE),
        left=left,
        right=right,
        longer=longer_of(a, b, gap - 1)[pair],
        venue=venue[pair],
        category=np.full(len(pair), NONE),
        excluded=(excluded == 1)[annotator],
        serial=serial[order],
    )


def _vote_rows(study: Study) -> Ints:
    """Without surplus votes. Reads only those that are new, unless one has been undone."""
    remembered = _remembered(study.pk, study.created_at)
    known = remembered.votes
    latest = int(known[0].max(initial=0))
    if study.votes.filter(pk__lte=latest).count() != known.shape[1]:
        known, latest = _Remembered.votes, 0
    rows = np.hstack([known, _columns("vote", _VOTES, f"{_of(study)} AND id > {latest}")])
    # If this transaction were rolled back, SQLite would give its ids to other votes.
    if not connection.in_atomic_block:
        remembered.votes = rows
    surplus = list(Vote.surplus([study]))
    return rows[:, ~np.isin(rows[0], surplus)] if surplus else rows


def _pair_rows(study: Study, wanted: Ints) -> Ints:
    remembered = _remembered(study.pk, study.created_at)
    if remembered.pairs is None:
        if len(wanted) <= study.pair_count / 10 or not study.pair_count:
            return _columns("pair", _PAIRS, _among(wanted))
        remembered.pairs = _columns("pair", _PAIRS, _of(study))
    return remembered.pairs


def _columns(table: str, expressions: tuple[str, ...], where: str) -> Ints:
    """Each column comes as one string, several times faster than a Python object for each row."""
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

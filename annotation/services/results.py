"""A study's votes, as the statistics take them, and what they come to."""

from dataclasses import replace

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from annotation.models import Pair, Study
from modeling.arrays import Ints
from modeling.stats.summary import Summary, summarise
from modeling.stats.verdict import verdict_of
from modeling.stats.votes import NONE, Design, Votes, longer_of, renumbered

# Small columns ride in the low digits of an id, because each column costs a pass over the rows.
_VOTES = (
    "pair_id",
    "annotator_id * 6 + CASE WHEN a_first THEN 3 ELSE 0 END"
    " + CASE answer WHEN 'first' THEN 0 WHEN 'second' THEN 1 ELSE 2 END",
)
_SCHEME_PLACES = 100
_PAIRS = (
    "id",
    f"((venue_id * {_SCHEME_PLACES} + scheme_a) * {_SCHEME_PLACES} + scheme_b) * 3"
    " + CASE WHEN length_a < length_b THEN 0 WHEN length_a = length_b THEN 1 ELSE 2 END",
)
_ANNOTATORS = ("id", "number * 2 + CASE WHEN excluded THEN 1 ELSE 0 END")


def published_pairs(study: Study) -> QuerySet[Pair]:
    pairs = study.pairs.select_related("venue", "review_a", "review_b")
    return pairs if study.pair_count else pairs.none()


def design_of(study: Study) -> Design:
    return Design(study.sampling, study.stop_early, study.complete_at if study.stop_early else 1)


def has_verdict(study: Study) -> bool:
    """Whether the dashboard shows a settled verdict of the kind that allows stopping."""
    design = design_of(study)
    return design.stop_early and verdict_of(_votes_by_venue_id(study), design).settled


def results_of(study: Study) -> Summary:
    return summarise(votes_of(study), design_of(study))


def votes_of(study: Study) -> Votes:
    """Annotators go by their numbers and venues by their keys, as in the exports."""
    votes = _votes_by_venue_id(study)
    ids, venue = renumbered(votes.venue)
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT "key", category FROM annotation_venue WHERE {_among(ids)} ORDER BY id'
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


def _votes_by_venue_id(study: Study) -> Votes:
    """With database ids for venues, and no categories."""
    # Votes come first, so the pairs and annotators that they name are sure to be found.
    of_study = f"study_id = {study.pk:d}"
    pair_id, packed = _columns("vote", _VOTES, of_study)
    annotator_id, shown = np.divmod(packed, 6)

    ids, packed = _columns("annotator", _ANNOTATORS, of_study)
    by_number = np.argsort(packed)
    numbers, excluded = np.divmod(packed[by_number], 2)
    annotator = _places(annotator_id, ids[by_number])

    voted, pair = renumbered(pair_id)
    few = len(voted) < study.pair_count / 3
    ids, packed = _columns("pair", _PAIRS, _among(voted) if few else of_study)

    order = np.argsort(annotator * len(voted) + pair)
    annotator, pair, shown = annotator[order], pair[order], shown[order]
    rest, gap = np.divmod(packed[_places(voted, ids)], 3)
    rest, b = np.divmod(rest, _SCHEME_PLACES)
    venue, a = np.divmod(rest, _SCHEME_PLACES)
    a_first, answer = np.divmod(shown, 3)
    left, right = np.where(a_first, a[pair], b[pair]), np.where(a_first, b[pair], a[pair])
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
        excluded=excluded[annotator] == 1,
    )


def _columns(table: str, expressions: tuple[str, ...], where: str) -> list[Ints]:
    """Each column comes as one string, several times faster than a Python object for each row."""
    join = (
        "string_agg(({})::text, ',')" if connection.vendor == "postgresql" else "group_concat({})"
    )
    joined = ", ".join(map(join.format, expressions))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {joined} FROM annotation_{table} WHERE {where}")
        return [np.fromstring(text or "", np.int64, sep=",") for text in cursor.fetchone()]


def _among(ids: Ints) -> str:
    """Written out, because the databases limit the number of parameters."""
    return f"id IN ({','.join(map(str, [0, *ids.tolist()]))})"


def _places(wanted: Ints, ids: Ints) -> Ints:
    """Where each wanted id stands in `ids`."""
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted)]

"""What an annotator sees and does.

An annotator votes down their own shuffled order, so a position is all that names a pair to them.
"""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from annotation.models import Annotator, Pair, Study, Vote
from annotation.services.errors import ConflictError


@dataclass(frozen=True)
class Ballot:
    """All that an annotator may know of a pair."""

    position: int
    venue_name: str
    category: str
    first: str
    second: str


def _open_study(study_id: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=study_id, status=Study.Status.OPEN)


@transaction.atomic
def join_study(study: Study, *, name: str = "") -> Annotator:
    if not _open_study(study.pk).update(joined_count=F("joined_count") + 1):
        raise ConflictError("The study is not open.")
    study.refresh_from_db(fields=["joined_count"])
    return Annotator.objects.create(study=study, number=study.joined_count, name=name)


def _pair_at(annotator: Annotator, position: int) -> tuple[Pair, bool]:
    """The pair, and whether review_a comes first."""
    # RandomState's stream is frozen, so the order survives upgrades of NumPy.
    order = np.random.RandomState(annotator.seed).permutation(annotator.study.pair_count)
    pairs = Pair.objects.select_related("venue", "review_a", "review_b")
    pair = pairs.get(study=annotator.study_id, number=order[position - 1] + 1)
    return pair, pair.a_first != (annotator.number % 2 == 0)


def next_ballot(annotator: Annotator) -> Ballot | None:
    study, position = annotator.study, annotator.vote_count + 1
    if study.status != Study.Status.OPEN or position > study.pair_count:
        return None
    pair, a_first = _pair_at(annotator, position)
    texts = pair.review_a.text, pair.review_b.text
    return Ballot(position, pair.venue.name, pair.venue.category, *texts[:: 1 if a_first else -1])


def _move(annotator: Annotator, *, before: int, after: int) -> bool:
    """The conditional update that lets exactly one of two racing requests through."""
    moved = Annotator.objects.filter(
        pk=annotator.pk, vote_count=before, study__in=_open_study(annotator.study_id)
    ).update(vote_count=after)
    if moved:
        annotator.vote_count = after
    else:
        annotator.refresh_from_db(fields=["vote_count"])
        annotator.study.refresh_from_db(fields=["status"])
    return bool(moved)


def _refusal(annotator: Annotator, otherwise: str) -> ConflictError:
    is_open = annotator.study.status == Study.Status.OPEN
    return ConflictError(otherwise if is_open else "Voting is not open, so that was not saved.")


def cast_vote(annotator: Annotator, *, position: int, answer: str) -> None:
    """Store the answer to the pair at this position. Sending it again changes nothing."""
    if not 1 <= position <= annotator.study.pair_count:
        raise ConflictError("There is no such pair.")
    pair, a_first = _pair_at(annotator, position)
    with transaction.atomic():
        if _move(annotator, before=position - 1, after=position):
            annotator.votes.create(pair=pair, position=position, a_first=a_first, answer=answer)
            return
    stored = annotator.votes.filter(position=position).first()
    if stored is None:
        raise _refusal(annotator, "That was not your next pair, so it was not saved.")
    if stored.answer != answer:
        raise ConflictError("You had already voted on that pair. Your earlier vote stands.")


def undo_vote(annotator: Annotator, *, position: int) -> None:
    """Take back the vote at this position, which must be the last. A repeat changes nothing."""
    with transaction.atomic():
        if position >= 1 and _move(annotator, before=position, after=position - 1):
            Vote.objects.filter(annotator=annotator, position=position).delete()
            return
    if annotator.vote_count != position - 1:
        raise _refusal(annotator, "Only your latest vote can be undone.")

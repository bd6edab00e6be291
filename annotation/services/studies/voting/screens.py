"""What to show an annotator next."""

import hashlib
import time
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from annotation.models import Annotator, Check, Study
from annotation.services.studies.voting import order, places, pool
from annotation.services.studies.voting.endings import Ending, ended
from annotation.services.studies.voting.seats import Seat, Voter, seat_of
from annotation.services.studies.voting.sql import first_row, study_locked


class State(StrEnum):
    BALLOT = "ballot"
    FEEDBACK = "feedback"  # on the practice pair just answered
    WAITING = "waiting"  # the pairs that are left are on other people's screens
    PAUSED = "paused"
    FINISHED = "finished"
    CLOSED = "closed"  # before they had finished


@dataclass(frozen=True)
class Ballot:
    """All that an annotator may know of a pair. An attention check looks like any other."""

    position: int
    ticket: str  # names the pair, so that a stale page cannot vote on another
    practice: bool
    venue_name: str
    category: str
    first: str
    second: str
    # What they had given with it before an undo.
    reason: str = ""
    comment: str = ""


@dataclass(frozen=True)
class Feedback:
    passed: bool
    expected: str  # first or second
    text: str


@dataclass(frozen=True)
class Screen:
    state: State
    seat: Seat
    ballot: Ballot | None = None
    feedback: Feedback | None = None


class Question(NamedTuple):
    """A ballot, with what the annotator must not know."""

    ballot: Ballot
    a_first: bool  # a check's expected review counts as a
    pair_id: int | None = None
    check: Check | None = None


_PAIR = """
    SELECT p.id, p.a_first, v.name, v.category, a.text, b.text FROM annotation_pair p
    JOIN annotation_venue v ON v.id = p.venue_id
    JOIN annotation_review a ON a.id = p.review_a_id
    JOIN annotation_review b ON b.id = p.review_b_id
    WHERE p.study_id = %s AND
"""


def _secret(seat: Seat, subject: str) -> bytes:
    return hashlib.blake2b(f"{seat.seed} {seat.study_seed} {subject}".encode()).digest()[:8]


def question_at(seat: Seat, position: int, *, taking: bool) -> Question | None:
    """With a limit for each pair, this is the pair that they hold; `taking` gets them one."""
    kind, index = order.step_at(seat, position)
    if kind:
        check = Check.objects.filter(study=seat.study_id, kind=kind)[index]
        a_first = _secret(seat, f"side {check.pk}")[0] % 2 == 0
        ballot = Ballot(
            *(position, _secret(seat, f"check {check.pk}").hex(), kind == Check.Kind.PRACTICE),
            *(check.venue_name, check.category),
            *(check.expected, check.other)[:: 1 if a_first else -1],
        )
        return Question(ballot, a_first, check=check)
    if seat.votes_per_pair:
        where, key = "p.id = %s", pool.take_pair(seat) if taking else pool.held_pair(seat)
    elif seat.stop_early:
        where, key = "p.filled = FALSE AND p.turn = %s", order.turn_at(seat, index)
    else:
        where, key = "p.number = %s", order.number_at(seat, index)
    if key is None:
        return None
    pair_id, a_first, venue_name, category, *texts = first_row(_PAIR + where, seat.study_id, key)
    a_first = bool(a_first) != (seat.number % 2 == 0)
    ticket = _secret(seat, f"pair {pair_id}").hex()
    ballot = Ballot(position, ticket, False, venue_name, category, *texts[:: 1 if a_first else -1])
    return Question(ballot, a_first, pair_id)


def screen_of(seat: Seat) -> Screen:
    """Call with the study locked."""
    if seat.answer_count >= seat.total:
        return Screen(State.FINISHED, ended(seat, Ending.DONE))
    if seat.dismissed:
        return Screen(State.FINISHED, ended(seat, Ending.REMOVED))
    if seat.ended_for_good:
        return Screen(State.FINISHED, seat)
    if seat.status == Study.Status.PAUSED:
        return Screen(State.PAUSED, seat)
    if seat.status != Study.Status.OPEN:
        return Screen(State.CLOSED, ended(seat, Ending.CLOSED))
    if seat.ending and not places.may_return(seat):
        return Screen(State.FINISHED, seat)
    if question := question_at(seat, seat.position, taking=True):
        ballot = question.ballot
        if kept := seat.remarks.get(ballot.ticket):
            ballot = replace(ballot, reason=kept[0], comment=kept[1])
        return Screen(State.BALLOT, _present(seat) if seat.ending else seat, ballot)
    if not seat.ending and pool.others_holds(seat).exists():
        return Screen(State.WAITING, _present(seat))
    return Screen(State.FINISHED, ended(seat, Ending.NO_PAIRS))


def _present(seat: Seat) -> Seat:
    """Someone who has come back, or is kept waiting, has not gone quiet."""
    seat = places.returned(seat)._replace(active_at=time.time())
    Annotator.objects.filter(pk=seat.pk).update(active_at=seat.active_at)
    return seat


def next_screen(voter: Voter) -> Screen:
    with study_locked(voter.study_id, revising=False):
        return screen_of(seat_of(voter))


def next_ballot(voter: Voter) -> Ballot | None:
    return next_screen(voter).ballot

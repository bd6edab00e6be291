"""What to show an annotator next."""

import hashlib
import time
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from annotation.models.studies import Annotator, Check, Study
from annotation.services.studies.voting import order, places, pool
from annotation.services.studies.voting.endings import Ending, ended
from annotation.services.studies.voting.sql import first_row, study_locked
from annotation.services.studies.voting.voters import Person, Voter, voter_of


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
    heading: str
    category: str
    context: str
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
    voter: Voter
    ballot: Ballot | None = None
    feedback: Feedback | None = None


class Step(NamedTuple):
    """A ballot, with what the annotator must not know."""

    ballot: Ballot
    a_first: bool  # a check's expected text counts as a
    pair_id: int | None = None
    check: Check | None = None


_PAIR = """
    SELECT p.id, p.a_first, g.heading, g.category, COALESCE(c.text, ''), a.text, b.text
    FROM annotation_pair p
    JOIN annotation_pairgroup g ON g.id = p.group_id
    JOIN annotation_text a ON a.id = p.text_a_id
    JOIN annotation_text b ON b.id = p.text_b_id
    LEFT JOIN annotation_text c ON c.id = p.context_id
    WHERE p.study_id = %s AND
"""


def _secret(voter: Voter, subject: str) -> bytes:
    return hashlib.blake2b(f"{voter.seed} {voter.study_seed} {subject}".encode()).digest()[:8]


def parts_about(context: str, one: str, other: str) -> tuple[str, str] | None:
    """Of a context that has a part under each of these names in turn, as for two dishes."""
    on_one, found, on_other = context.partition(f"\n\n{other}:\n")
    is_parted = found and on_one.startswith(f"{one}:\n")
    return (on_one.removeprefix(f"{one}:\n"), on_other) if is_parted else None


def _as_shown(context: str, a: str, b: str, *, a_first: bool) -> tuple[str, str, str]:
    """The parts of a context follow the order of the sides."""
    first, second = (a, b) if a_first else (b, a)
    if parts := parts_about(context, second, first):
        context = f"{first}:\n{parts[1]}\n\n{second}:\n{parts[0]}"
    return context, first, second


def step_at(voter: Voter, position: int, *, taking: bool) -> Step | None:
    """Where pairs are pooled, this is the pair that they hold; `taking` gets them one."""
    kind, index = order.kind_at(voter, position)
    if kind:
        check = Check.objects.filter(study=voter.study_id, kind=kind)[index]
        a_first = _secret(voter, f"side {check.pk}")[0] % 2 == 0
        ballot = Ballot(
            *(position, _secret(voter, f"check {check.pk}").hex(), kind == Check.Kind.PRACTICE),
            *(check.heading, check.category),
            *_as_shown(check.context, check.expected, check.other, a_first=a_first),
        )
        return Step(ballot, a_first, check=check)
    if voter.pooled:
        where, key = "p.id = %s", pool.take_pair(voter) if taking else pool.held_pair(voter)
    elif voter.stop_early:
        where, key = "p.filled = FALSE AND p.turn = %s", order.turn_at(voter, index)
    else:
        where, key = "p.number = %s", order.number_at(voter, index)
    if key is None:
        return None
    pair_id, a_first, heading, category, *texts = first_row(_PAIR + where, voter.study_id, key)
    a_first = bool(a_first) != (voter.number % 2 == 0)
    ticket = _secret(voter, f"pair {pair_id}").hex()
    ballot = Ballot(position, ticket, False, heading, category, *_as_shown(*texts, a_first=a_first))
    return Step(ballot, a_first, pair_id)


def screen_of(voter: Voter) -> Screen:
    """Call with the study locked."""
    if voter.answer_count >= voter.total:
        return Screen(State.FINISHED, ended(voter, Ending.DONE))
    if voter.dismissed:
        return Screen(State.FINISHED, ended(voter, Ending.REMOVED))
    if voter.ended_for_good:
        return Screen(State.FINISHED, voter)
    if voter.status == Study.Status.PAUSED:
        return Screen(State.PAUSED, voter)
    if voter.status != Study.Status.OPEN:
        return Screen(State.CLOSED, ended(voter, Ending.CLOSED))
    if voter.ending and not places.may_return(voter):
        return Screen(State.FINISHED, voter)
    if step := step_at(voter, voter.position, taking=True):
        ballot = step.ballot
        if kept := voter.remarks.get(ballot.ticket):
            ballot = replace(ballot, reason=kept[0], comment=kept[1])
        return Screen(State.BALLOT, _present(voter) if voter.ending else voter, ballot)
    if not voter.ending and pool.others_holds(voter).exists():
        return Screen(State.WAITING, _present(voter))
    return Screen(State.FINISHED, ended(voter, Ending.NO_PAIRS))


def _present(voter: Voter) -> Voter:
    """Someone who has come back, or is kept waiting, has not gone quiet."""
    voter = places.returned(voter)._replace(active_at=time.time())
    Annotator.objects.filter(pk=voter.pk).update(active_at=voter.active_at)
    return voter


def next_screen(person: Person) -> Screen:
    with study_locked(person.study_id, revising=False):
        return screen_of(voter_of(person))


def next_ballot(person: Person) -> Ballot | None:
    return next_screen(person).ballot

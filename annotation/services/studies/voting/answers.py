"""Storing an answer, and taking it back. A repeat changes nothing, so a client may retry."""

import json
import time

from django.db import connection
from django.utils import timezone

from annotation.models import Annotator, CheckAnswer, Study, StudyEvent, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.results import may_stop
from annotation.services.studies.voting import places, pool
from annotation.services.studies.voting.endings import Ending, ended
from annotation.services.studies.voting.screens import (
    Feedback,
    Question,
    Screen,
    State,
    question_at,
    screen_of,
)
from annotation.services.studies.voting.seats import Seat, Voter, lines_of, seat_of
from annotation.services.studies.voting.sql import execute, first_row, study_locked
from modeling.stats.conduct import is_rushed

# Looking for a verdict reads every vote, so a large study looks after only some of its pairs.
_PAIRS_A_SKIP = 300

_INSERT = """
    INSERT INTO annotation_vote (study_id, annotator_id, pair_id, position, a_first, answer,
        seconds, rushed, reason, comment, created_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


def cast_vote(
    voter: Voter,
    *,
    position: int,
    answer: str,
    ticket: str = "",
    seconds: float | None = None,
    reason: str = "",
    comment: str = "",
) -> Screen:
    """Store the answer to the pair at this position, and give what follows it."""
    with study_locked(voter.study_id, revising=True):
        seat = seat_of(voter)
        if position == seat.position <= seat.total:
            seat = _admitted(seat)
            question = question_at(seat, position, taking=False)
            if question is None or ticket not in ("", question.ballot.ticket):
                raise ConflictError(
                    "That pair waited too long and went to someone else, so it was not saved."
                )
            if question.check:
                _store_check(seat, question, answer)
                # Lost on an undo, they would give the check away.
                seat = _keep_remarks(seat, question, reason, comment)
                seat = _moved(seat, answers=1, votes=0)
            else:
                _store_vote(seat, question, answer, _time_taken(seat, seconds), reason, comment)
                seat = _keep_remarks(seat, question, "", "")
                seat = _stop_if_decided(_moved(seat, answers=1, votes=1), question)
        else:
            _require_repeat(seat, position, answer)
        if position <= seat.practice_count:
            return _feedback(seat, position, answer)
        return screen_of(seat)


def undo_vote(
    voter: Voter, *, position: int, stamp: str = "", reason: str = "", comment: str = ""
) -> Screen:
    """Take back the answer at this position, which must be their latest.

    With the seat's `stamp` as the page had it, a stale page cannot take back a newer answer.
    `reason` and `comment` are those of the pair on screen, and are kept for when it comes again.
    """
    with study_locked(voter.study_id, revising=True):
        seat = seat_of(voter)
        if position == seat.position:  # already undone
            return screen_of(seat)
        seat = _admitted(seat)
        if not seat.practice_count < position == seat.answer_count or stamp not in ("", seat.stamp):
            raise ConflictError("Only your latest vote can be undone.")
        if (reason or comment) and seat.position <= seat.total:
            seat = _keep_remarks(
                seat, question_at(seat, seat.position, taking=False), reason, comment
            )
        CheckAnswer.objects.filter(annotator=seat.pk, position=position).delete()
        if vote := Vote.objects.filter(annotator=seat.pk, position=position).first():
            vote.delete()
            if seat.votes_per_pair:
                pool.hold(seat, vote.pair_id)
            undone = question_at(seat, position, taking=False)
            seat = _keep_remarks(seat, undone, vote.reason, vote.comment)
        return screen_of(_moved(seat, answers=-1, votes=-1 if vote else 0))


def leave_study(voter: Voter) -> Screen:
    """Stop for good, which frees their place at once."""
    with study_locked(voter.study_id, revising=False):
        return screen_of(ended(seat_of(voter), Ending.LEFT))


def _admitted(seat: Seat) -> Seat:
    if seat.ended_for_good:
        raise ConflictError("Your part in this study has ended, so your votes cannot change.")
    if not seat.may_answer:
        raise ConflictError("Voting is not open, so that was not saved.")
    if seat.ending and not places.may_return(seat):
        raise ConflictError("Your place went to someone else, so that was not saved.")
    return places.returned(seat)


def _keep_remarks(seat: Seat, question: Question | None, reason: str, comment: str) -> Seat:
    remarks = seat.remarks
    if question is None or not (reason or comment or question.ballot.ticket in remarks):
        return seat
    remarks[question.ballot.ticket] = [reason, comment]
    remarks = {ticket: given for ticket, given in remarks.items() if any(given)}
    Annotator.objects.filter(pk=seat.pk).update(remarks=remarks)
    return seat._replace(remarks_json=json.dumps(remarks))


def _require_repeat(seat: Seat, position: int, answer: str) -> None:
    if not 1 <= position <= seat.answer_count:
        raise ConflictError("That was not your next pair, so it was not saved.")
    same = {"annotator": seat.pk, "position": position, "answer": answer}
    if not (Vote.objects.filter(**same).exists() or CheckAnswer.objects.filter(**same).exists()):
        raise ConflictError("You had already voted on that pair. Your earlier vote stands.")


def _time_taken(seat: Seat, claimed: float | None) -> float | None:
    """The browser's figure leaves out the network, but cannot exceed the time that has passed."""
    passed = None if seat.active_at is None else max(time.time() - seat.active_at, 0)
    known = [seconds for seconds in (claimed, passed) if seconds is not None]
    return round(min(known), 3) if known else None


def _store_check(seat: Seat, question: Question, answer: str) -> None:
    CheckAnswer.objects.create(
        annotator_id=seat.pk,
        asked=question.check,  # type: ignore[misc]
        position=seat.position,
        answer=answer,
        passed=answer == _side_of_a(question),
    )


def _side_of_a(question: Question) -> str:
    return Vote.Answer.FIRST if question.a_first else Vote.Answer.SECOND


def _store_vote(
    seat: Seat, question: Question, answer: str, seconds: float | None, reason: str, comment: str
) -> None:
    rushed = is_rushed(seconds, len(question.ballot.first) + len(question.ballot.second))
    reason = reason if reason in lines_of(seat.reasons) else ""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    execute(
        _INSERT,
        *(seat.study_id, seat.pk, question.pair_id, seat.position, question.a_first, str(answer)),
        *(seconds, rushed, reason, comment, now),
    )
    if seat.votes_per_pair and question.pair_id:
        pool.drop_hold(seat, question.pair_id)


def _moved(seat: Seat, *, answers: int, votes: int) -> Seat:
    seat = seat._replace(
        answer_count=seat.answer_count + answers,
        vote_count=seat.vote_count + votes,
        active_at=time.time(),
    )
    execute(
        "UPDATE annotation_annotator SET answer_count = %s, vote_count = %s, active_at = %s "
        "WHERE id = %s",
        *(seat.answer_count, seat.vote_count, seat.active_at, seat.pk),
    )
    return seat


def _stop_if_decided(seat: Seat, question: Question) -> Seat:
    done = seat.answer_count >= seat.total
    # With fewer people than planned no pair is ever complete, so each one's last vote is a look.
    if not (seat.stop_early and (done or _completes_a_pair_to_look_at(seat, question))):
        return seat
    study = Study.objects.get(pk=seat.study_id)
    if not may_stop(study) or _was_resumed(study):
        return seat
    if done:
        ended(seat, Ending.DONE)
    places.end_everyone(study)
    study.status = Study.Status.STOPPED
    study.save(update_fields=["status"])
    study.events.create(action=StudyEvent.Action.STOPPED)
    return seat_of(seat)


def _completes_a_pair_to_look_at(seat: Seat, question: Question) -> bool:
    pair_id, complete_at = question.pair_id or 0, seat.votes_per_pair or seat.panel_size
    if pair_id % (1 + seat.revision // complete_at // _PAIRS_A_SKIP):
        return False
    (votes,) = first_row("SELECT COUNT(*) FROM annotation_vote WHERE pair_id = %s", pair_id)
    return bool(votes >= complete_at)


def _was_resumed(study: Study) -> bool:
    """Resuming overrules the verdict, until an exclusion changes the votes behind it."""
    action = StudyEvent.Action
    events = study.events.filter(action__in=[action.STOPPED, action.EXCLUDED, action.REINSTATED])
    return events.values_list("action", flat=True).last() == action.STOPPED


def _feedback(seat: Seat, position: int, answer: str) -> Screen:
    question = question_at(seat, position, taking=False)
    if question is None or question.check is None:
        raise ConflictError("There is no such pair.")
    expected = _side_of_a(question)
    feedback = Feedback(answer == expected, expected, question.check.feedback)
    return Screen(State.FEEDBACK, seat, question.ballot, feedback)

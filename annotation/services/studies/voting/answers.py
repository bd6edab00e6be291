"""Storing an answer, and taking it back. A repeat changes nothing, so a client may retry."""

import json
import time
from collections.abc import Sequence

from django.db import connection
from django.utils import timezone

from annotation.models.studies import Annotator, CheckAnswer, Study, StudyEvent, Vote
from annotation.models.studies.studies import lines_of
from annotation.services.errors import ConflictError
from annotation.services.studies.results import may_stop
from annotation.services.studies.voting import adaptive, places, pool
from annotation.services.studies.voting.endings import Ending, ended
from annotation.services.studies.voting.screens import (
    Feedback,
    Screen,
    State,
    Step,
    screen_of,
    step_at,
)
from annotation.services.studies.voting.sql import execute, first_row, study_locked
from annotation.services.studies.voting.voters import Person, Voter, voter_of
from modeling.common.errors import InputError
from modeling.stats.conduct import is_rushed

# Looking for a verdict reads every vote, so a large study looks after only some of its pairs.
_PAIRS_A_SKIP = 300

_INSERT = """
    INSERT INTO annotation_vote (study_id, annotator_id, pair_id, position, a_first, answer,
        more_answers, seconds, rushed, reason, comment, created_at)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


def cast_vote(
    person: Person,
    *,
    position: int,
    answer: str,
    more_answers: Sequence[str] = (),
    ticket: str = "",
    seconds: float | None = None,
    reason: str = "",
    comment: str = "",
) -> Screen:
    """Store the answers to the pair at this position, and give what follows it.

    `answer` is to the first question, which alone judges a check.
    """
    letters = "".join(further[0] for further in more_answers)
    with study_locked(person.study_id, revising=True):
        voter = voter_of(person)
        if position == voter.position <= voter.total:
            voter = _admitted(voter)
            step = step_at(voter, position, taking=False)
            if step is None or ticket not in ("", step.ballot.ticket):
                raise ConflictError(
                    "That pair waited too long and went to someone else, so it was not saved."
                )
            if len(more_answers) + 1 != (asked := len(voter.questions)):
                raise InputError(f"Give one answer to each question. This study asks {asked}.")
            if step.check:
                _store_check(voter, step, answer)
                # Lost on an undo, they would give the check away.
                voter = _keep_remarks(voter, step, reason, comment)
                voter = _moved(voter, answers=1, votes=0)
            else:
                taken = _time_taken(voter, seconds)
                _store_vote(voter, step, answer, letters, taken, reason, comment)
                voter = _keep_remarks(voter, step, "", "")
                voter = _stop_if_decided(_moved(voter, answers=1, votes=1), step)
        else:
            _require_repeat(voter, position, answer, letters)
        if position <= voter.practice_count:
            return _feedback(voter, position, answer)
        return screen_of(voter)


def undo_vote(
    person: Person,
    *,
    position: int,
    stamp: str = "",
    reason: str = "",
    comment: str = "",
) -> Screen:
    """Take back the answer at this position, which must be their latest.

    With the voter's `stamp` as the page had it, a stale page cannot take back a newer answer.
    `reason` and `comment` are those of the pair on screen, and are kept for when it comes again.
    """
    with study_locked(person.study_id, revising=True):
        voter = voter_of(person)
        if position == voter.position:  # already undone
            return screen_of(voter)
        voter = _admitted(voter)
        if not voter.practice_count < position == voter.answer_count or stamp not in (
            "",
            voter.stamp,
        ):
            raise ConflictError("Only your latest vote can be undone.")
        if (reason or comment) and voter.position <= voter.total:
            voter = _keep_remarks(
                voter, step_at(voter, voter.position, taking=False), reason, comment
            )
        CheckAnswer.objects.filter(annotator=voter.pk, position=position).delete()
        if vote := Vote.objects.filter(annotator=voter.pk, position=position).first():
            vote.delete()
            if voter.pooled:
                pool.hold(voter, vote.pair_id)
            undone = step_at(voter, position, taking=False)
            voter = _keep_remarks(voter, undone, vote.reason, vote.comment)
        return screen_of(_moved(voter, answers=-1, votes=-1 if vote else 0))


def leave_study(person: Person) -> Screen:
    """Stop for good, which frees their place at once."""
    with study_locked(person.study_id, revising=False):
        return screen_of(ended(voter_of(person), Ending.LEFT))


def _admitted(voter: Voter) -> Voter:
    if voter.ended_for_good:
        raise ConflictError("Your part in this study has ended, so your votes cannot change.")
    if not voter.may_answer:
        raise ConflictError("Voting is not open, so that was not saved.")
    if voter.ending and not places.may_return(voter):
        raise ConflictError("Your place went to someone else, so that was not saved.")
    return places.returned(voter)


def _keep_remarks(voter: Voter, step: Step | None, reason: str, comment: str) -> Voter:
    remarks = voter.remarks
    if step is None or not (reason or comment or step.ballot.ticket in remarks):
        return voter
    remarks[step.ballot.ticket] = [reason, comment]
    remarks = {ticket: given for ticket, given in remarks.items() if any(given)}
    Annotator.objects.filter(pk=voter.pk).update(remarks=remarks)
    return voter._replace(remarks_json=json.dumps(remarks))


def _require_repeat(voter: Voter, position: int, answer: str, more_answers: str) -> None:
    if not 1 <= position <= voter.answer_count:
        raise ConflictError("That was not your next pair, so it was not saved.")
    same = {"annotator": voter.pk, "position": position, "answer": answer}
    votes = Vote.objects.filter(**same, more_answers=more_answers)
    if not (votes.exists() or CheckAnswer.objects.filter(**same).exists()):
        raise ConflictError("You had already voted on that pair. Your earlier vote stands.")


def _time_taken(voter: Voter, claimed: float | None) -> float | None:
    """The browser's figure leaves out the network, but cannot exceed the time that has passed."""
    passed = None if voter.active_at is None else max(time.time() - voter.active_at, 0)
    known = [seconds for seconds in (claimed, passed) if seconds is not None]
    return round(min(known), 3) if known else None


def _store_check(voter: Voter, step: Step, answer: str) -> None:
    CheckAnswer.objects.create(
        annotator_id=voter.pk,
        asked=step.check,  # type: ignore[misc]
        position=voter.position,
        answer=answer,
        passed=answer == _side_of_a(step),
    )


def _side_of_a(step: Step) -> str:
    return Vote.Answer.FIRST if step.a_first else Vote.Answer.SECOND


def _store_vote(
    voter: Voter,
    step: Step,
    answer: str,
    more_answers: str,
    seconds: float | None,
    reason: str,
    comment: str,
) -> None:
    rushed = is_rushed(seconds, len(step.ballot.first) + len(step.ballot.second))
    reason = reason if reason in lines_of(voter.reasons) else ""
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    execute(
        _INSERT,
        *(voter.study_id, voter.pk, step.pair_id, voter.position, step.a_first, str(answer)),
        *(more_answers, seconds, rushed, reason, comment, now),
    )
    if voter.pooled and step.pair_id:
        pool.drop_hold(voter, step.pair_id)


def _moved(voter: Voter, *, answers: int, votes: int) -> Voter:
    voter = voter._replace(
        answer_count=voter.answer_count + answers,
        vote_count=voter.vote_count + votes,
        active_at=time.time(),
    )
    execute(
        "UPDATE annotation_annotator SET answer_count = %s, vote_count = %s, active_at = %s "
        "WHERE id = %s",
        *(voter.answer_count, voter.vote_count, voter.active_at, voter.pk),
    )
    return voter


def _stop_if_decided(voter: Voter, step: Step) -> Voter:
    done = voter.answer_count >= voter.total
    # With fewer people than planned no pair is ever complete, so each one's last vote is a look.
    if voter.adaptive:
        due = done or voter.revision >= voter.next_look or pool.take_pair(voter) is None
    else:
        due = voter.stop_early and (done or _completes_a_pair_to_look_at(voter, step))
    if not due:
        return voter
    study = Study.objects.get(pk=voter.study_id)
    if voter.adaptive and not adaptive.refocus(study).decided:
        return voter
    if study.was_resumed or not may_stop(study):
        return voter
    if done:
        ended(voter, Ending.DONE)
    places.end_everyone(study)
    study.status = Study.Status.STOPPED
    study.save(update_fields=["status"])
    study.events.create(action=StudyEvent.Action.STOPPED)
    return voter_of(voter)


def _completes_a_pair_to_look_at(voter: Voter, step: Step) -> bool:
    pair_id, complete_at = step.pair_id or 0, voter.votes_per_pair or voter.panel_size
    if pair_id % (1 + voter.revision // complete_at // _PAIRS_A_SKIP):
        return False
    (votes,) = first_row("SELECT COUNT(*) FROM annotation_vote WHERE pair_id = %s", pair_id)
    return bool(votes >= complete_at)


def _feedback(voter: Voter, position: int, answer: str) -> Screen:
    step = step_at(voter, position, taking=False)
    if step is None or step.check is None:
        raise ConflictError("There is no such pair.")
    expected = _side_of_a(step)
    feedback = Feedback(answer == expected, expected, step.check.feedback)
    return Screen(State.FEEDBACK, voter, step.ballot, feedback)

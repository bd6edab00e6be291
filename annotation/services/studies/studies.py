"""Drafting a study, its settings and checks, and opening, pausing and closing it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from annotation.models.operations.jobs import Job
from annotation.models.studies import Check, CheckAnswer, Study, StudyEvent
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import delete_rows
from annotation.services.studies.pairs import delete_pairs
from annotation.services.studies.voting.adaptive import refocus
from annotation.services.studies.voting.endings import check_codes
from annotation.services.studies.voting.places import end_everyone
from annotation.services.studies.voting.sql import study_locked
from modeling.common.errors import InputError

MOST_CHECKS = 100
_LONGEST_QUESTION = 200
_MOST_IN_A_NAME = 3

Status = Study.Status
# Closing is final, so that no vote joins results that were reported.
_MAY_FOLLOW = {
    Status.OPEN: (Status.DRAFT, Status.PAUSED, Status.STOPPED),
    Status.PAUSED: (Status.OPEN,),
    Status.CLOSED: (Status.OPEN, Status.PAUSED, Status.STOPPED),
}


def draft_study(job: Job, schemes: Sequence[str], labels: Sequence[str], **fields: Any) -> Study:
    """For a source, whose job then hands it pairs. Call inside a transaction."""
    study = Study(job=job, schemes=list(schemes), **fields)
    study.name = study.name or _name_for(study, labels)[:200]
    _check_design(study)
    study.save()
    study.invitations.create()
    return study


def _name_for(study: Study, labels: Sequence[str]) -> str:
    if len(labels) == 2:
        return " against ".join(labels)
    many = study.file_name and len(labels) > _MOST_IN_A_NAME
    return f"{len(labels)} systems of {study.file_name}" if many else ", ".join(labels)


def _check_design(study: Study) -> None:
    check_codes(study)
    questions = study.questions
    if len(questions) > Study.MOST_QUESTIONS:
        raise InputError(f"A study asks at most {Study.MOST_QUESTIONS} questions of each pair.")
    if max(map(len, questions)) > _LONGEST_QUESTION:
        raise InputError(f"A question has at most {_LONGEST_QUESTION} characters.")
    if len(set(questions)) < len(questions):
        raise InputError("Two of the questions are the same.")
    if (
        study.stop_early
        and study.votes_per_person
        and not (study.votes_per_pair or study.is_adaptive)
    ):
        raise InputError(
            "To stop early with a limit for each person, set the votes for each pair too. "
            "Otherwise everyone would get the same first pairs."
        )


def fixed_fields(study: Study) -> list[str]:
    if study.status == Status.DRAFT:
        return []
    return [*Study.DESIGN, *(Study.WORDING if study.status == Status.CLOSED else ())]


def change_study(study: Study, *, by: str = "", **given: Any) -> None:
    """Set any of Study's DESIGN, WORDING and RUNNING fields."""
    with study_locked(study.pk, revising=True):
        study.refresh_from_db()
        changed = {name: value for name, value in given.items() if getattr(study, name) != value}
        if not changed.get("name", True):
            del changed["name"]
        if fixed := [name for name in fixed_fields(study) if name in changed]:
            named = ", ".join("sampling" if name == "adaptive" else name for name in fixed)
            raise ConflictError(f"{named} cannot change: the study is {study.status}.")
        logged = [name for name in Study.WORDING if name in changed]
        if logged and study.status != Status.DRAFT:
            before = "\n".join(f"{name} was: {getattr(study, name)}" for name in logged)
            study.events.create(action=StudyEvent.Action.REWORDED, note=before, by=by)
        asked = study.questions
        for name, value in changed.items():
            setattr(study, name, value)
        if study.status != Status.DRAFT:
            _check_same_questions(asked, study.questions)
        _check_design(study)
        study.save(update_fields=changed)


def _check_same_questions(before: list[str], after: list[str]) -> None:
    """A vote's answers are stored by the place of their question."""
    if len(after) != len(before):
        raise ConflictError("Once a study has opened, no question can be added or removed.")
    if any(new != old and new in before for old, new in zip(before, after, strict=True)):
        raise ConflictError("Once a study has opened, its questions keep their order.")


def set_study_status(study: Study, status: Status, *, by: str = "") -> None:
    with study_locked(study.pk, revising=True):
        study.refresh_from_db()
        if not study.pair_count:
            raise ConflictError("The study has no pairs yet.")
        if study.status == status:
            return
        if study.status not in _MAY_FOLLOW[status]:
            verb = "opened" if status == Status.OPEN else status
            raise ConflictError(f"The study is {study.status}, so it cannot be {verb}.")
        if status == Status.CLOSED:
            end_everyone(study)
        study.status, study.adaptive = status, study.is_adaptive
        study.save(update_fields=["status", "adaptive"])
        study.events.create(action=status, by=by)
        if study.adaptive and status == Status.OPEN:
            refocus(study)


def discard_study(study: Study) -> None:
    """Delete a draft, or a closed study of a file. Any other goes only with its source."""
    allowed = [Status.DRAFT] if study.origin else [Status.DRAFT, Status.CLOSED]
    hidden = {"pair_count": 0} if study.origin else {"published": False}
    with transaction.atomic():
        # The job's row first, as its worker takes them in that order.
        Job.objects.filter(pk=study.job_id).update(status=Job.Status.CANCELLED)
        if not Study.objects.filter(pk=study.pk, status__in=allowed).update(**hidden):
            raise ConflictError(
                "Once opened, a study of rankings is deleted only with its dataset."
                if study.origin
                else "Close the study before you delete it."
            )
    remove_study(study)


def remove_study(study: Study) -> None:
    """In short batches. Nothing may show it any more."""
    checked = CheckAnswer.objects.filter(annotator__study=study)
    for rows in (study.votes.all(), checked, study.annotators.all()):
        delete_rows(rows)
    delete_pairs(study)
    Job.objects.filter(pk=study.job_id).delete()


@contextmanager
def _changing_checks(study: Study) -> Iterator[None]:
    """Checks fix each person's order, so only a draft's change."""
    with study_locked(study.pk, revising=False):
        draft = Study.objects.filter(pk=study.pk, status=Status.DRAFT)
        if not draft.exists():
            raise ConflictError("Practice pairs and checks cannot change once a study has opened.")
        yield
        counts = {kind: study.checks.filter(kind=kind).count() for kind in Check.Kind}
        draft.update(**{f"{kind}_count": count for kind, count in counts.items()})


def add_check(study: Study, **details: str) -> Check:
    if details["expected"] == details["other"]:
        raise InputError("The two texts are the same, so there is no right answer.")
    with _changing_checks(study):
        if study.checks.count() >= MOST_CHECKS:
            raise InputError(f"A study has at most {MOST_CHECKS} practice pairs and checks.")
        return study.checks.create(**details)


def remove_check(check: Check) -> None:
    with _changing_checks(check.study):
        check.delete()

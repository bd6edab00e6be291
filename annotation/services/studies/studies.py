"""Creating a study, changing its settings, and opening, pausing and closing it."""

from collections.abc import Sequence
from dataclasses import asdict
from math import comb
from typing import Any

from django.db import transaction

from annotation.models import Job, LearnedScheme, Run, Study, StudyEvent
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import delete_rows
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from annotation.services.studies.voting.endings import check_codes
from annotation.services.studies.voting.places import end_everyone
from annotation.services.studies.voting.sql import study_locked
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.schemes import label_of
from modeling.schemes.learned.names import learned_name

MOST_PAIRS = 500_000

Status = Study.Status
# Closing is final, so that no vote joins results that were reported.
_MAY_FOLLOW = {
    Status.OPEN: (Status.DRAFT, Status.PAUSED, Status.STOPPED),
    Status.PAUSED: (Status.OPEN,),
    Status.CLOSED: (Status.OPEN, Status.PAUSED, Status.STOPPED),
}


@transaction.atomic
def create_study(
    run: Run, *, schemes: Sequence[str], settings: PairSettings, name: str = "", **options: Any
) -> Study:
    """`options` are other fields of Study."""
    if not Run.objects.filter(pk=run.pk, deleted=False).select_for_update():
        raise ConflictError(f"{run} has been deleted.")
    if not run.job.finished:
        raise ConflictError(f"{run} has not finished, so it has no rankings to compare.")
    _check_schemes(run, schemes)
    asked = comb(len(schemes), 2) * settings.venues * settings.pairs_per_venue
    if asked > MOST_PAIRS:
        raise InputError(f"That asks for {asked:,} pairs, past the limit of {MOST_PAIRS:,}.")
    study = Study(
        run=run,
        name=name
        or (" against " if len(schemes) == 2 else ", ").join(map(label_of, schemes))[:200],
        schemes=list(schemes),
        **asdict(settings),
        **options,
    )
    _check_design(study)
    study.job = queue_job(Task.CHOOSE_PAIRS)
    study.save()
    study.invitations.create()
    return study


def _check_schemes(run: Run, schemes: Sequence[str]) -> None:
    if len(set(schemes)) < max(len(schemes), 2):
        raise InputError("Choose at least two different schemes, each once.")
    if len(schemes) > Study.MOST_SCHEMES:
        raise InputError(f"A study compares at most {Study.MOST_SCHEMES} schemes.")
    ranked = [ranking.scheme for ranking in run.published_rankings]
    for scheme in schemes:
        if scheme not in ranked:
            raise InputError(f"{run} has no '{scheme}' ranking. It has {', '.join(ranked)}.")
        learned = learned_name(scheme)
        if learned and not LearnedScheme.objects.filter(pk=learned.number).select_for_update():
            raise InputError(
                f"{label_of(scheme)} has been deleted, so a study could not leave out the pairs "
                "that trained it."
            )


def _check_design(study: Study) -> None:
    check_codes(study)
    if study.stop_early and study.votes_per_person and not study.votes_per_pair:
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
            raise ConflictError(f"{', '.join(fixed)} cannot change: the study is {study.status}.")
        logged = [name for name in Study.WORDING if name in changed]
        if logged and study.status != Status.DRAFT:
            before = "\n".join(f"{name} was: {getattr(study, name)}" for name in logged)
            study.events.create(action=StudyEvent.Action.REWORDED, note=before, by=by)
        for name, value in changed.items():
            setattr(study, name, value)
        _check_design(study)
        study.save(update_fields=changed)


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
        study.status = status
        study.save(update_fields=["status"])
        study.events.create(action=status, by=by)


def discard_study(study: Study) -> None:
    """Delete a study that was never opened, and so has no votes."""
    with transaction.atomic():
        # The job's row first, as its worker takes them in that order.
        Job.objects.filter(pk=study.job_id).update(status=Job.Status.CANCELLED)
        if not Study.objects.filter(pk=study.pk, status=Status.DRAFT).update(pair_count=0):
            raise ConflictError("A study that has been opened cannot be discarded. Close it.")
    delete_rows(study.pairs.all())
    study.job.delete()

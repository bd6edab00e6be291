"""Creating a study, choosing its pairs, and opening, pausing and closing it."""

from dataclasses import asdict

from django.db import transaction

from annotation.models import Job, Ranking, Run, Study
from annotation.services.bulk import delete_rows
from annotation.services.errors import ConflictError
from annotation.services.jobs import queue_job
from modeling.errors import InputError
from modeling.settings import PairSettings

Status = Study.Status
# Closing is final, so that results which were reported stay as they were.
_MAY_FOLLOW = {
    Status.OPEN: (Status.DRAFT, Status.PAUSED),
    Status.PAUSED: (Status.OPEN,),
    Status.CLOSED: (Status.OPEN, Status.PAUSED),
}


@transaction.atomic
def create_study(
    run: Run,
    *,
    scheme_a: str,
    scheme_b: str,
    settings: PairSettings,
    name: str = "",
    simulated: bool = False,
) -> Study:
    if not run.job.finished:
        raise ConflictError(f"{run} has not finished, so it has no rankings to compare.")
    if scheme_a == scheme_b:
        raise InputError("Choose two different schemes.")
    a, b = _ranking(run, scheme_a), _ranking(run, scheme_b)
    return Study.objects.create(
        run=run,
        name=name or f"{a} against {b}",
        ranking_a=a,
        ranking_b=b,
        simulated=simulated,
        job=queue_job(Job.Task.CHOOSE_PAIRS),
        **asdict(settings),
    )


def _ranking(run: Run, scheme: str) -> Ranking:
    rankings = {ranking.scheme: ranking for ranking in run.published_rankings}
    if scheme not in rankings:
        raise InputError(f"{run} has no '{scheme}' ranking. It has {', '.join(rankings)}.")
    return rankings[scheme]


def set_study_status(study: Study, status: Status) -> None:
    Study.objects.filter(pk=study.pk, pair_count__gt=0, status__in=_MAY_FOLLOW[status]).update(
        status=status
    )
    study.refresh_from_db()
    if not study.pair_count:
        raise ConflictError("The study has no pairs yet.")
    if study.status != status:
        verb = "opened" if status == Status.OPEN else status
        raise ConflictError(f"The study is {study.status}, so it cannot be {verb}.")


def discard_study(study: Study) -> None:
    """Delete a study that was never opened, and so has no votes."""
    with transaction.atomic():
        if not Study.objects.filter(pk=study.pk, status=Status.DRAFT).update(pair_count=0):
            raise ConflictError("A study that has been opened cannot be discarded. Close it.")
        Job.objects.filter(pk=study.job_id).update(status=Job.Status.CANCELLED)
    delete_rows(study.pairs.all())
    study.job.delete()

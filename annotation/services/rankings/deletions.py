"""Deleting runs, evaluations and schemes. What a study rests on stays."""

from collections.abc import Iterable
from typing import Any, get_args

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import (
    Evaluation,
    ItemRun,
    Job,
    LearnedScheme,
    OpinionRun,
    OutsideScores,
    OwnerLink,
    RankedReview,
    Ranking,
    Run,
    StoredFile,
    Study,
)
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import Batch, are_few, delete_rows
from annotation.services.operations.files import delete_files
from annotation.services.operations.jobs import queue_job
from annotation.services.operations.queues import Task
from modeling.schemes import DEFAULT_SCHEME

AnyRun = Run | ItemRun | OpinionRun
Deletable = AnyRun | Evaluation | OutsideScores | LearnedScheme


def obstacle_to_deleting(subject: Deletable) -> str:
    """Why it cannot be deleted, or ""."""
    match subject:
        case Run():
            return _resting_on(Study.objects.filter(source__run=subject))
        case ItemRun():
            return _resting_on(Study.objects.filter(source__item_run=subject))
        case OutsideScores():
            # Earlier work may have used other scores, since deleted, of the same name.
            since = {"dataset": subject.dataset_id, "created_at__gte": subject.created_at}
            using = _using_for_items if subject.kind == subject.Kind.ITEMS else _using
            return using(subject.name, since)
        case LearnedScheme():
            return _using(str(subject.naming), {})
    return ""


def _resting_on(studies: Iterable[Study]) -> str:
    study = min(studies, key=lambda one: one.status == Study.Status.DRAFT, default=None)
    if study is None:
        return ""
    if study.status == Study.Status.DRAFT:
        return f"The draft study “{study}” rests on it. Discard that first."
    return f"The study “{study}” rests on it, so it stays for as long as that study's dataset."


def _using(scheme: str, among: dict[str, Any]) -> str:
    runs = Run.visible().filter(**among)
    studies = Study.objects.filter(source__run__in=runs)
    if obstacle := _resting_on(study for study in studies if scheme in study.schemes):
        return obstacle
    evaluations = Evaluation.visible().filter(report__isnull=True, **among)
    unfinished: list[Run | Evaluation] = [*runs.filter(job__status__in=Job.ACTIVE), *evaluations]
    for work in unfinished:
        if scheme in work.schemes and work.job.active:
            return f"{work} is using it. Let that end, or cancel it."
    return ""


def _using_for_items(scheme: str, among: dict[str, Any]) -> str:
    runs = [run for run in ItemRun.visible().filter(**among) if scheme in run.schemes]
    studies = Study.objects.filter(source__item_run__in=runs)
    active = (f"{run} is using it. Let that end, or cancel it." for run in runs if run.job.active)
    return _resting_on(study for study in studies if scheme in study.schemes) or next(active, "")


def links_left_unranked(run: Run) -> QuerySet[OwnerLink]:
    """Those that show one of its rankings, and have no other run's to show."""
    others = Ranking.objects.filter(run__dataset=run.dataset_id, published=True).exclude(run=run)
    links = OwnerLink.objects.filter(
        venue__dataset=run.dataset_id, scheme__in=run.published_rankings.values("scheme")
    )
    return links.exclude(scheme=DEFAULT_SCHEME).exclude(scheme__in=others.values("scheme"))


def delete(subject: Deletable) -> None:
    """Work in progress is cancelled. Finished runs keep the rankings of a deleted scheme."""
    row = type(subject).objects.filter(pk=subject.pk)
    with transaction.atomic():
        if not row.select_for_update():  # which a new study does too
            return
        if obstacle := obstacle_to_deleting(subject):
            raise ConflictError(obstacle)
        match subject:
            case Run() | ItemRun() | OpinionRun():
                _hide(subject)
            case Evaluation():
                Job.objects.filter(trial__evaluation=subject).delete()
                row.delete()
            case LearnedScheme():
                subject.job.delete()
            case OutsideScores():
                row.delete()
    if isinstance(subject, AnyRun) and not are_few([_rows_of(subject)]):
        queue_job(Task.CLEAN_UP)
    else:
        _remove_remains(subject, transaction.atomic)


def _hide(run: AnyRun) -> None:
    type(run).objects.filter(pk=run.pk).update(deleted=True)
    Job.objects.filter(pk=run.job_id).update(status=Job.Status.CANCELLED, message="Deleted")
    if isinstance(run, Run):
        run.rankings.update(published=False)
    run.refresh_from_db()  # its worker may have stored files since it was read


def _rows_of(run: AnyRun) -> QuerySet[Any]:
    return RankedReview.objects.filter(ranking__run=run) if isinstance(run, Run) else run.rows.all()


def _remove_remains(subject: Deletable, batch: Batch) -> None:
    fields = (field for field in subject._meta.fields if field.related_model is StoredFile)
    files = [getattr(subject, field.attname) for field in fields]
    if isinstance(subject, AnyRun):
        delete_rows(_rows_of(subject), batch=batch)
        Job.objects.filter(pk=subject.job_id).delete()
    delete_files(StoredFile.objects.filter(pk__in=files))


def deleted_runs() -> list[AnyRun]:
    return [run for kind in get_args(AnyRun) for run in kind.objects.filter(deleted=True)]


def remove_deleted_runs(batch: Batch) -> None:
    for run in deleted_runs():
        _remove_remains(run, batch)

"""Evaluations. Each trial is a task of its own, and the last to finish writes the report."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict
from importlib import import_module
from typing import Any

from django.db import transaction
from django.db.models import F

from annotation.models import Dataset, Evaluation, Job, Trial
from annotation.services.errors import ConflictError
from annotation.services.operations.claims import Claim, taking_turns
from annotation.services.operations.files import read_stored, store_file
from annotation.services.operations.jobs import cancel_job, queue_job, start_again
from annotation.services.operations.queues import Task
from annotation.services.owners.follow_up import answers_as_grades
from annotation.services.rankings.ranking_work import each_review, work_fields
from annotation.services.rankings.readings import reader_of
from annotation.services.rankings.schemes import chosen_schemes, schemes_of, usual_schemes
from modeling.common.errors import InputError
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation import trials
from modeling.evaluation.experiments import Contest, Experiment, experiment_of
from modeling.evaluation.pseudo_venues import plan_mixing
from modeling.files.numbers import read_grades
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.reviews import Venue

_MOST_REVIEWS_SIDE_BY_SIDE = 200_000


def start_evaluation(
    dataset: Dataset,
    *,
    settings: RankSettings,
    mix: MixSettings,
    schemes: Sequence[str] | None = None,
    grades: tuple[str, bytes] | None = None,
    options: ReadOptions = AUTOMATIC,
    owner_answers: bool = False,
) -> Evaluation:
    """`grades` is a file's name and content, for `options`. With no grades, venues are mixed."""
    if owner_answers:
        if grades:
            raise InputError("Choose a grades file or the owners' answers, not both.")
        grades, options = answers_as_grades(dataset), AUTOMATIC
    schemes = usual_schemes(schemes_of(dataset), ()) if schemes is None else schemes
    evaluation = Evaluation(**work_fields(dataset, schemes, settings), **asdict(mix))
    # A design that cannot work is refused before anything is stored.
    if grades:
        evaluation.trials_left = _experiment(
            evaluation, read_grades(grades[1], options)
        ).trial_count
    else:
        venues = dataset.current_venues().values_list("key", "name", "category", "review_count")
        plan_mixing({Venue(key, name, kind): size for key, name, kind, size in venues}, mix)
        evaluation.trials_left = mix.datasets
    evaluation.grades_file = store_file(dataset, *grades, options) if grades else None
    with transaction.atomic():
        evaluation.save()
        for number in range(evaluation.trials_left):
            evaluation.trials.create(number=number, job=queue_job(Task.RUN_TRIAL))
    return evaluation


def _experiment(evaluation: Evaluation, grades: dict[str, float] | None) -> Experiment:
    reviews = [review for review, _ in each_review(evaluation.dataset, evaluation.last_import_id)]
    schemes = chosen_schemes(evaluation.dataset, evaluation.schemes)
    contest = Contest(reviews, schemes, evaluation.settings, reader_of(evaluation.dataset_id))
    return experiment_of(contest, evaluation.mix_settings, grades)


def run_trial(claim: Claim) -> None:
    with claim.batch():
        trial = Trial.objects.select_related("evaluation__dataset").get(job=claim.job_id)
    is_large = trial.evaluation.dataset.review_count > _MOST_REVIEWS_SIDE_BY_SIDE
    with taking_turns(claim) if is_large else nullcontext():
        _measure(claim, trial)


def _measure(claim: Claim, trial: Trial) -> None:
    evaluation, file = trial.evaluation, trial.evaluation.grades_file
    grades = read_grades(read_stored(file), file.read_options) if file else None
    experiment = _experiment(evaluation, grades)
    found = experiment.trial(trial.number, claim.reporter(0, 1))
    trial.result, trial.pseudo_venues = found.figures(), found.pseudo_venues or None

    import_module("scipy.special")  # slow, so not while the report holds the transaction open
    with claim.finishing():
        trial.save(update_fields=["result", "pseudo_venues"])
        # The update also makes trials that finish together take turns.
        own = Evaluation.objects.filter(pk=evaluation.pk)
        own.update(trials_left=F("trials_left") - 1)
        if own.filter(trials_left=0).exists():
            results: Iterable[Any] = evaluation.trials.values_list("result", flat=True)
            own.update(report=asdict(experiment.report([trials.Trial(**one) for one in results])))


def retry_evaluation(evaluation: Evaluation) -> None:
    """The trials that finished are kept."""
    if (status := evaluation.job.status) != Job.Status.FAILED:
        raise ConflictError(f"Only a failed job can be tried again, and this one is {status}.")
    unfinished = Job.Status.FAILED, Job.Status.CANCELLED
    start_again(Job.objects.filter(trial__evaluation=evaluation, status__in=unfinished))


def cancel_evaluation(evaluation: Evaluation) -> None:
    for trial in evaluation.trials.all():
        with suppress(ConflictError):  # this trial has ended
            cancel_job(trial.job)
    if (status := evaluation.job.status) != Job.Status.CANCELLED:
        raise ConflictError(f"It has already {status}, so it cannot be cancelled.")

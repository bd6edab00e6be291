"""Trying again what is made of several jobs. For a single one, see jobs.retry_job."""

from annotation.models import Evaluation, Job
from annotation.services.errors import ConflictError
from annotation.services.operations.jobs import start_again


def retry_evaluation(evaluation: Evaluation) -> None:
    """The trials that finished are kept."""
    if (status := evaluation.job.status) != Job.Status.FAILED:
        raise ConflictError(f"Only a failed job can be tried again, and this one is {status}.")
    unfinished = Job.Status.FAILED, Job.Status.CANCELLED
    start_again(Job.objects.filter(trial__evaluation=evaluation, status__in=unfinished))

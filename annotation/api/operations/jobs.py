"""What the resources that a worker makes have in common."""

from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework import ChoiceFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.strict import StrictSerializer
from annotation.models import Job
from annotation.services.errors import ConflictError
from annotation.services.operations.jobs import cancel_job, retry_job
from annotation.services.operations.queues import Task


def finished(subjects: QuerySet[Any], pk: str, rows: str) -> Any:
    """The one whose rows are asked for, which exist only once its job has finished."""
    subject = generics.get_object_or_404(subjects, pk=pk)
    if not subject.job.finished:
        raise ConflictError(f"{subject} has no {rows}: its status is {subject.job.status}.")
    return subject


class JobSerializer(StrictSerializer):
    status = serializers.CharField(
        source="job.status", read_only=True, help_text=", ".join(Job.Status.values)
    )
    progress = serializers.FloatField(source="job.progress", read_only=True)
    message = serializers.CharField(source="job.message", read_only=True)


class Retryable(viewsets.GenericViewSet[Any]):
    """For anything with a `job`."""

    def start_again(self, subject: Any) -> None:
        retry_job(subject.job)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Start it again, if it has failed."""
        self.start_again(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)


class Cancellable(Retryable):
    def stop(self, subject: Any) -> None:
        cancel_job(subject.job)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop it, if it is queued or running."""
        subject = self.get_object()
        self.stop(subject)
        return Response(self.get_serializer(subject).data)


class AnyJobSerializer(serializers.ModelSerializer[Job]):
    task = serializers.CharField()
    status = serializers.CharField(help_text=", ".join(Job.Status.values))

    class Meta:
        model = Job
        fields = ["id", "task", "status", "progress", "message", "attempts"]
        fields += ["started_at", "ended_at"]


class JobFilter(FilterSet):
    task = ChoiceFilter(choices=[(task.value, task.value) for task in Task])

    class Meta:
        model = Job
        fields = ["status", "task"]


class JobViewSet(Retryable, viewsets.ReadOnlyModelViewSet[Job]):
    """The workers' jobs of every kind, newest first."""

    queryset = Job.objects.order_by("-pk")
    serializer_class = AnyJobSerializer
    filterset_class = JobFilter

    def start_again(self, subject: Job) -> None:
        retry_job(subject)

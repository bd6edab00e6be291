"""What the resources that a worker makes have in common."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.strict import StrictSerializer
from annotation.models import Job
from annotation.services.jobs import cancel_job


class JobSerializer(StrictSerializer):
    status = serializers.CharField(
        source="job.status", read_only=True, help_text=", ".join(Job.Status.values)
    )
    progress = serializers.FloatField(source="job.progress", read_only=True)
    message = serializers.CharField(source="job.message", read_only=True)


class Cancellable(viewsets.GenericViewSet[Any]):
    def stop(self, subject: Any) -> None:
        cancel_job(subject.job)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop it, if it is queued or running."""
        subject = self.get_object()
        self.stop(subject)
        return Response(self.get_serializer(subject).data)

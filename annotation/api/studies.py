"""Studies and their results."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.results import ResultActions
from annotation.api.strict import StrictSerializer, reference, take
from annotation.models import Job, Run, Study
from annotation.services.studies import create_study, discard_study, set_study_status
from modeling.settings import PairSettings


class StudySerializer(StrictSerializer):
    run = reference(Run.visible())
    schemes = serializers.ListField(child=serializers.CharField(), min_length=2, max_length=2)
    status = serializers.CharField(
        source="state", read_only=True, help_text="choosing, failed, draft, open, paused, closed"
    )
    message = serializers.CharField(source="job.message", read_only=True)
    annotator_link = serializers.URLField(read_only=True, allow_null=True)

    class Meta:
        model = Study
        read_only_fields = ["pair_count", "mean_spearman", "shortfall", "created_at"]
        fields = [
            *("id", "run", "name", "schemes", "simulated", "status", "message", "annotator_link"),
            *(*Study.SETTINGS, *read_only_fields),
        ]

    def create(self, validated_data: dict[str, Any]) -> Study:
        given = take(validated_data, Study.SETTINGS)
        a, b = validated_data.pop("schemes")
        return create_study(
            scheme_a=a, scheme_b=b, settings=PairSettings(**given), **validated_data
        )


class StudyFilter(filters.FilterSet):
    run = filters.ModelChoiceFilter(queryset=Run.visible())
    simulated = filters.BooleanFilter()
    status = filters.ChoiceFilter(
        method="in_state",
        choices=[(name, name) for name in ("choosing", "failed", *Study.Status.values)],
    )

    def in_state(self, studies: QuerySet[Study], name: str, state: str) -> QuerySet[Study]:
        if state in Study.Status.values:
            return studies.filter(status=state, job__status=Job.Status.FINISHED)
        jobs = Job.ACTIVE if state == "choosing" else [Job.Status.FAILED, Job.Status.CANCELLED]
        return studies.filter(job__status__in=jobs)


class StudyViewSet(
    ResultActions,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Study],
):
    """A blind comparison of two schemes. Only a study that was never opened can be deleted."""

    queryset = Study.visible()
    serializer_class = StudySerializer
    filterset_class = StudyFilter

    def perform_destroy(self, instance: Study) -> None:
        discard_study(instance)

    def _set_status(self, status: Study.Status) -> Response:
        study = self.get_object()
        set_study_status(study, status)
        return Response(self.get_serializer(study).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def open(self, request: Request, pk: str) -> Response:
        """Start or resume voting."""
        return self._set_status(Study.Status.OPEN)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        """Stop voting for now."""
        return self._set_status(Study.Status.PAUSED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: str) -> Response:
        """Stop voting for good."""
        return self._set_status(Study.Status.CLOSED)

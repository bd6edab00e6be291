"""Studies and their results."""

from typing import Any

import django_filters as filters
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.strict import StrictSerializer, validated
from annotation.api.operations.jobs import Retryable
from annotation.api.studies.redaction import RedactingSerializer
from annotation.api.studies.results import ResultActions
from annotation.models import Invitation, Job, Study
from annotation.services.studies.studies import (
    change_study,
    discard_study,
    set_study_status,
)
from modeling.stats.votes import ADAPTIVE

_EVEN = "even"
# `sampling` stands for `adaptive`.
_CHANGEABLE = tuple(
    name for name in (*Study.DESIGN, *Study.WORDING, *Study.RUNNING) if name != "adaptive"
)


class SamplingField(serializers.ChoiceField):
    """Says whether sampling is adaptive and, where it is not, may say how pairs are chosen."""

    def __init__(self, choices: list[str], help_text: str) -> None:
        super().__init__(choices, source="*", required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> Any:
        given = super().to_internal_value(data)
        pair_choice = {} if given in (ADAPTIVE, _EVEN) else {"sampling": given}
        return {"adaptive": given == ADAPTIVE, **pair_choice}

    def to_representation(self, value: Study) -> str:
        return value.stated_sampling


class StudySerializer(RedactingSerializer, StrictSerializer):
    admin_only = ("annotator_link", *Study.HAND_OFF)

    schemes = serializers.ListField(child=serializers.CharField(), min_length=2)
    sampling = SamplingField(
        [*Study.Sampling.values, _EVEN, ADAPTIVE],
        "All but `adaptive` serve every match-up alike. Left out, it is `adaptive` for three or "
        "more schemes with `stop_early`.",
    )
    pair_choice = serializers.ChoiceField(
        Study.Sampling.values,
        source="sampling",
        required=False,
        help_text="Which of a run's disagreements become pairs, whatever the sampling.",
    )
    status = serializers.CharField(
        source="state",
        read_only=True,
        help_text="choosing, failed, " + ", ".join(Study.Status.values),
    )
    message = serializers.CharField(source="job.message", read_only=True)
    annotator_link = serializers.URLField(read_only=True, allow_null=True)

    class Meta:
        model = Study
        read_only_fields = ["pair_count", "invented", "shortfall", "created_at"]
        fields = [
            *("id", "schemes", "simulated", "status", "message", "annotator_link"),
            *("sampling", "seed", *_CHANGEABLE, *read_only_fields, "pair_choice"),
        ]
        extra_kwargs = {name: {"required": False} for name in ("question", "noun")}


class StudyChangeSerializer(StrictSerializer):
    sampling = SamplingField([_EVEN, ADAPTIVE], "Only a draft's can change.")

    class Meta:
        model = Study
        fields = [*_CHANGEABLE, "sampling"]


class StudyFilter(filters.FilterSet):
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
    Retryable,
    ResultActions,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Study],
):
    """A blind comparison of schemes. Only a study that was never opened can be deleted."""

    queryset = Study.visible().prefetch_related(
        Prefetch("invitations", Invitation.objects.filter(personal=False))
    )
    serializer_class = StudySerializer
    filterset_class = StudyFilter

    def perform_destroy(self, instance: Study) -> None:
        discard_study(instance)

    @extend_schema(request=StudyChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change its wording or hand-off, or a draft's design."""
        study = self.get_object()
        changes = validated(StudyChangeSerializer(data=request.data, partial=True))
        change_study(study, by=request.user.get_username(), **changes)
        return Response(self.get_serializer(study).data)

    def _set_status(self, status: Study.Status) -> Response:
        study = self.get_object()
        set_study_status(study, status, by=self.request.user.get_username())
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

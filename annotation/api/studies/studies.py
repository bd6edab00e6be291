"""Studies and their results."""

import json
from contextlib import suppress
from typing import Any

import django_filters as filters
from django.db.models import Prefetch, QuerySet
from django.http import QueryDict
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.file_options import TableFileSerializer, take_options
from annotation.api.common.strict import StrictSerializer, validated
from annotation.api.operations.jobs import Retryable
from annotation.api.studies.redaction import RedactingSerializer
from annotation.api.studies.results import ResultActions
from annotation.models.operations.jobs import Job
from annotation.models.studies import Invitation, Study
from annotation.models.studies.studies import lines_of
from annotation.services.studies.own_files import create_file_study
from annotation.services.studies.studies import (
    change_study,
    discard_study,
    set_study_status,
)
from modeling.stats.votes import ADAPTIVE

_EVEN = "even"
# `sampling` stands for `adaptive`.
_CHANGEABLE = tuple(
    "questions" if name == "more_questions" else name
    for name in (*Study.DESIGN, *Study.WORDING, *Study.RUNNING)
    if name != "adaptive"
)
FILE_FIELDS = "file", "columns", "encoding", "pairs_per_matchup", "invented"


class SamplingField(serializers.ChoiceField):
    """Says whether sampling is adaptive and, where it is not, may say how pairs are chosen."""

    def __init__(self, choices: list[str], help_text: str) -> None:
        super().__init__(choices, source="*", required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> Any:
        given = super().to_internal_value(data)
        pair_choice = {} if given in (ADAPTIVE, _EVEN) else {"sampling": given}
        return {"adaptive": given == ADAPTIVE, **pair_choice}

    def to_representation(self, value: Any) -> str:
        return str(value.stated_sampling)


class PairChoiceField(serializers.ChoiceField):
    def get_attribute(self, instance: Study) -> str:
        return instance.pair_choice


class LinesField(serializers.ListField):
    """A form may repeat the field, or give it once as lines or, like `columns`, as JSON."""

    child = serializers.CharField()

    def get_value(self, dictionary: Any) -> Any:
        given = super().get_value(dictionary)
        if not (isinstance(dictionary, QueryDict) and isinstance(given, list) and len(given) == 1):
            return given
        with suppress(ValueError, TypeError, RecursionError):
            if isinstance(parsed := json.loads(given[0]), list):
                return parsed
        return lines_of(given[0]) if isinstance(given[0], str) else given


class StudyChangeSerializer(StrictSerializer):
    sampling = SamplingField([_EVEN, ADAPTIVE], "Only a draft's can change.")
    questions = LinesField(
        min_length=1,
        required=False,
        help_text="Up to five, in place of `question`. The first decides.",
    )

    class Meta:
        model = Study
        fields = [*_CHANGEABLE, "sampling"]

    def validate(self, attrs: Any) -> Any:
        attrs = super().validate(attrs)
        if "questions" in attrs:
            first, *others = (" ".join(question.split()) for question in attrs.pop("questions"))
            if attrs.setdefault("question", first) != first:
                raise serializers.ValidationError("`question` must be the first of `questions`.")
            attrs["more_questions"] = "\n".join(others)
        return attrs


class StudySerializer(RedactingSerializer, StudyChangeSerializer, TableFileSerializer):
    admin_only = ("annotator_link", *Study.HAND_OFF)

    sampling = SamplingField(
        [*Study.Sampling.values, _EVEN, ADAPTIVE],
        "All but `adaptive` serve every match-up alike. Left out, it is `adaptive` for three or "
        "more schemes with `stop_early`.",
    )
    pair_choice = PairChoiceField(
        Study.Sampling.values,
        source="sampling",
        required=False,
        help_text="Which of a run's disagreements become pairs, whatever the sampling. Those of a "
        "file are `given`.",
    )
    file = serializers.FileField(
        write_only=True,
        required=False,
        help_text="With `prompt_id, system, text`, or `text_a, text_b, system_a, system_b`. Either "
        "may have a `prompt`.",
    )
    pairs_per_matchup = serializers.IntegerField(
        write_only=True,
        required=False,
        allow_null=True,
        min_value=1,
        help_text="Of a file: the most pairs for each two systems. Default: all.",
    )
    schemes = LinesField(
        min_length=2,
        required=False,
        help_text="Of a file: the systems to compare. Default: all.",
    )
    status = serializers.CharField(
        source="state",
        read_only=True,
        help_text="choosing, failed, " + ", ".join(Study.Status.values),
    )
    message = serializers.CharField(source="job.message", read_only=True)
    annotator_link = serializers.URLField(read_only=True, allow_null=True)

    class Meta(StudyChangeSerializer.Meta):
        read_only_fields = ["pair_count", "shortfall", "created_at", "file_name"]
        fields = [
            *("id", "schemes", "simulated", "status", "message", "annotator_link"),
            *("sampling", "seed", *_CHANGEABLE, *read_only_fields, "pair_choice", *FILE_FIELDS),
        ]
        extra_kwargs = {name: {"required": False} for name in ("question", "noun")}

    def create(self, validated_data: dict[str, Any]) -> Study:
        del validated_data["file"]
        options = take_options(validated_data)
        return create_file_study(*self.upload(), options=options, **validated_data)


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
    """A blind comparison. Give a `run` or an `item_run` with `schemes`, or a multipart `file`.

    A draft can be deleted, and so can a closed study of a file.
    """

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

"""Annotators, and voting on their behalf from a script or another front end."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.strict import reference
from annotation.models import Annotator, Study, Vote
from annotation.services.voting import cast_vote, join_study, next_ballot, undo_vote


class AnnotatorSerializer(serializers.ModelSerializer[Annotator]):
    study = reference(Study.visible())
    personal_link = serializers.URLField(read_only=True, allow_null=True)
    simulated = serializers.BooleanField(source="study.simulated", read_only=True)

    class Meta:
        model = Annotator
        read_only_fields = ["number", "vote_count", "created_at"]
        fields = ["id", "study", "name", "personal_link", "simulated", *read_only_fields]
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> Annotator:
        return join_study(**validated_data)


class BallotSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    venue_name = serializers.CharField()
    category = serializers.CharField()
    first = serializers.CharField()
    second = serializers.CharField()


class ProgressSerializer(serializers.Serializer[Any]):
    vote_count = serializers.IntegerField()
    pair_count = serializers.IntegerField()
    invented = serializers.BooleanField()
    ballot = BallotSerializer(allow_null=True, help_text="Null when done, or not open.")


class PositionSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class AnswerSerializer(PositionSerializer):
    answer = serializers.ChoiceField(Vote.Answer.choices)


def _validated(serializer: serializers.Serializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _progress(annotator: Annotator) -> Response:
    progress = {
        "vote_count": annotator.vote_count,
        "pair_count": annotator.study.pair_count,
        "invented": annotator.study.run.dataset.invented,
        "ballot": next_ballot(annotator),
    }
    return Response(ProgressSerializer(progress).data)


class AnnotatorViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Annotator]):
    """The people in a study. One can be added while it is open."""

    queryset = Annotator.objects.filter(study__run__dataset__published=True).select_related(
        "study__run__dataset"
    )
    serializer_class = AnnotatorSerializer
    filterset_fields = ["study"]

    @extend_schema(responses=ProgressSerializer)
    @action(detail=True)
    def ballot(self, request: Request, pk: str) -> Response:
        """Their next pair, as blind as on the voting page."""
        return _progress(self.get_object())

    @extend_schema(request=AnswerSerializer, responses=ProgressSerializer)
    @action(detail=True, methods=["post"])
    def vote(self, request: Request, pk: str) -> Response:
        """Answer the pair at `position`, and get the next. A repeat stores nothing more."""
        annotator = self.get_object()
        cast_vote(annotator, **_validated(AnswerSerializer(data=request.data)))
        return _progress(annotator)

    @extend_schema(request=PositionSerializer, responses=ProgressSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back their latest vote, the one at `position`."""
        annotator = self.get_object()
        undo_vote(annotator, **_validated(PositionSerializer(data=request.data)))
        return _progress(annotator)

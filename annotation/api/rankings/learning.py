"""Schemes learned from the workspace's votes."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.deleting import Deleting
from annotation.api.operations.jobs import Cancellable, JobSerializer
from annotation.models import LearnedScheme
from annotation.services.rankings.learning import start_learning, vote_supply


class EstimateSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    interval = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="95%. Null with too few venues."
    )


class HeldOutAccuracySerializer(serializers.Serializer[Any]):
    original = EstimateSerializer()
    learned = EstimateSerializer()
    gain = EstimateSerializer()


class VoteCountsSerializer(serializers.Serializer[Any]):
    vote_count = serializers.IntegerField()
    pair_count = serializers.IntegerField()
    venue_count = serializers.IntegerField()


class LearningReportSerializer(VoteCountsSerializer):
    verdict = serializers.CharField()
    changed = serializers.BooleanField(help_text="False if it ranks exactly as `surprise` did.")
    accuracy = HeldOutAccuracySerializer(allow_null=True, help_text="Null with only one venue.")
    favours = serializers.ListField(child=serializers.CharField())
    avoids = serializers.ListField(child=serializers.CharField())


class VoteSupplySerializer(VoteCountsSerializer):
    simulated = serializers.BooleanField()
    invented = serializers.BooleanField()
    description = serializers.CharField()


class LearnedSchemeSerializer(JobSerializer):
    name = serializers.CharField(source="naming", read_only=True, help_text="Use it as a scheme.")
    label = serializers.CharField(source="naming.label", read_only=True)  # type: ignore[assignment]
    report = LearningReportSerializer(read_only=True, allow_null=True)

    class Meta:
        model = LearnedScheme
        fields = [
            *("id", "name", "label", "simulated", "invented"),
            *("status", "progress", "message", "report", "created_at"),
        ]

    def create(self, validated_data: dict[str, Any]) -> LearnedScheme:
        return start_learning(**validated_data)


class LearnedSchemeViewSet(
    Cancellable, Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[LearnedScheme]
):
    """A worker fits `surprise` to the votes. Poll until `status` is not queued or running."""

    queryset = LearnedScheme.visible()
    serializer_class = LearnedSchemeSerializer
    filterset_fields = ["simulated", "invented"]

    @extend_schema(responses=VoteSupplySerializer(many=True))
    @action(detail=False, pagination_class=None, filter_backends=[])
    def votes(self, request: Request) -> Response:
        """The kinds of vote that there are to learn from."""
        return Response(VoteSupplySerializer(vote_supply(), many=True).data)

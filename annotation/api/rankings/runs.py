"""Runs and topics."""

from io import BytesIO
from typing import Any

import django_filters as filters
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from annotation.api.common.deleting import Deleting
from annotation.api.common.streaming import BINARY_RESPONSE, AnyAccept, file_download
from annotation.api.common.strict import StrictSerializer, take
from annotation.api.operations.jobs import Cancellable
from annotation.api.rankings.ranking_work import RankingWorkSerializer
from annotation.models import Dataset, Job, Run, Topic
from annotation.services.errors import ConflictError
from annotation.services.operations.files import read_stored
from annotation.services.rankings.runs import name_topic, start_run
from modeling.common.settings import RankSettings
from modeling.files.archives import is_whole


class RunSerializer(RankingWorkSerializer):
    unavailable = serializers.DictField(
        child=serializers.CharField(), read_only=True, help_text="Schemes left out, with why."
    )
    objective = serializers.ListField(
        child=serializers.FloatField(), read_only=True, help_text="After each EM round."
    )
    sparsity = serializers.DictField(child=serializers.FloatField(), read_only=True)

    class Meta:
        model = Run
        read_only_fields = ["last_import", "vocabulary_size", "created_at"]
        fields = [
            *("id", "dataset", "status", "progress", "message", "schemes", "unavailable"),
            *("objective", "sparsity", *read_only_fields, *Run.SETTINGS),
        ]

    def create(self, validated_data: dict[str, Any]) -> Run:
        return start_run(
            settings=RankSettings(**take(validated_data, Run.SETTINGS)), **validated_data
        )


class RunFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter(queryset=Dataset.visible())
    status = filters.ChoiceFilter("job__status", choices=Job.Status.choices)


class RunViewSet(
    Cancellable, Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Run]
):
    """A worker ranks a dataset by each scheme. Poll until `status` is not queued or running."""

    queryset = Run.visible()
    serializer_class = RunSerializer
    filterset_class = RunFilter

    @extend_schema(responses=BINARY_RESPONSE)
    @action(detail=True, content_negotiation_class=AnyAccept)
    def model(self, request: Request, pk: str) -> StreamingHttpResponse:
        """SAMR's seven facets, as a NumPy .npz file."""
        file = self.get_object().model_file
        if file is None:
            raise NotFound("This run has no fitted SAMR model.")
        if not is_whole(BytesIO(read_stored(file))):
            raise ConflictError(
                "The stored model file is damaged. The rankings do not depend on it. A new run "
                "with the same settings makes the same model."
            )
        return file_download(file)


class TopicWordSerializer(serializers.Serializer[Any]):
    word = serializers.CharField()
    deviation = serializers.FloatField()


class TopicSerializer(StrictSerializer):
    words = TopicWordSerializer(many=True, read_only=True)
    typical_words = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Topic
        read_only_fields = ["run", "number", "review_count"]
        fields = ["id", *read_only_fields, "name", "words", "typical_words"]
        validators: list[Any] = []

    def update(self, instance: Topic, validated_data: dict[str, Any]) -> Topic:
        name_topic(instance, validated_data.get("name", instance.name))
        return instance


class TopicViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Topic]):
    """SAMR's topics. Only `name` can change."""

    queryset = Topic.objects.filter(run__in=Run.visible())
    serializer_class = TopicSerializer
    filterset_fields = ["run", "number"]
    http_method_names = ["get", "patch", "head", "options"]

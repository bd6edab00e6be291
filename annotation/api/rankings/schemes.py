"""The built-in and learned schemes, and those made from an outside ranker's scores."""

from typing import Any

from rest_framework import mixins, serializers, viewsets
from rest_framework.parsers import MultiPartParser

from annotation.api.common.deleting import Deleting
from annotation.api.common.file_options import ReadOptionsSerializer, take_options
from annotation.api.common.strict import reference
from annotation.models import Dataset, OutsideScores
from annotation.services.rankings.schemes import add_outside_scores, shared_schemes
from modeling.files.files import read_limited


class SchemeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    description = serializers.CharField()


class SchemeViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Any]):
    """The built-in and learned schemes. A dataset may have more under `outside-scores/`."""

    serializer_class = SchemeSerializer
    filter_backends = []

    def get_queryset(self) -> Any:
        return list(shared_schemes().values())


class OutsideScoresSerializer(serializers.ModelSerializer[OutsideScores], ReadOptionsSerializer):
    dataset = reference(Dataset.visible())
    file = serializers.FileField(
        write_only=True,
        help_text="With `review_id` and `score`, or `venue_id`, `item` and `score`.",
    )
    kind = serializers.ChoiceField(
        OutsideScores.Kind.choices, required=False, help_text="Default: as the file's columns say."
    )
    warning = serializers.CharField(read_only=True, help_text="Blank if it scores every review.")

    class Meta:
        model = OutsideScores
        read_only_fields = ["matched_count", "unmatched_count", "created_at", "warning"]
        fields = ["id", "dataset", "name", "file", "columns", "encoding", *read_only_fields, "kind"]
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> OutsideScores:
        file = validated_data.pop("file")
        return add_outside_scores(
            file_name=file.name,
            content=read_limited(file),
            options=take_options(validated_data),
            **validated_data,
        )


class OutsideScoresViewSet(
    Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[OutsideScores]
):
    """Scores from any ranker. Their `name` is then a scheme for new runs, or item runs."""

    queryset = OutsideScores.objects.filter(dataset__published=True).select_related("dataset")
    serializer_class = OutsideScoresSerializer
    parser_classes = [MultiPartParser]
    filterset_fields = ["dataset"]

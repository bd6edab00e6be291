from typing import Any

from rest_framework import mixins, serializers, viewsets

from annotation.api.common.deleting import Deleting
from annotation.api.common.strict import take
from annotation.api.datasets.file_options import ReadOptionsSerializer, take_options
from annotation.api.operations.jobs import Cancellable
from annotation.api.rankings.ranking_work import RankingWorkSerializer
from annotation.models import Evaluation
from annotation.services.rankings.evaluations import cancel_evaluation, start_evaluation
from annotation.services.rankings.retries import retry_evaluation
from modeling.common.settings import MixSettings, RankSettings
from modeling.files.files import read_limited


class EvaluationSerializer(RankingWorkSerializer, ReadOptionsSerializer):
    kind = serializers.CharField(read_only=True, help_text="pseudo-venues or grades")
    invented = serializers.BooleanField(source="dataset.invented", read_only=True)
    grades = serializers.FileField(
        write_only=True, required=False, help_text="`review_id, grade`. Replaces pseudo-venues."
    )
    large_categories = serializers.ListField(child=serializers.CharField(), required=False)
    small_categories = serializers.ListField(child=serializers.CharField(), required=False)
    report = serializers.JSONField(
        read_only=True, allow_null=True, help_text="As `samr evaluate --json`, once finished."
    )

    class Meta:
        model = Evaluation
        fields = [
            *("id", "dataset", "kind", "invented", "status", "progress", "message", "schemes"),
            *("grades", "columns", "encoding", "report", "created_at"),
            *(*Evaluation.MIX_SETTINGS, *Evaluation.SETTINGS),
        ]

    def create(self, validated_data: dict[str, Any]) -> Evaluation:
        file = validated_data.pop("grades", None)
        return start_evaluation(
            settings=RankSettings(**take(validated_data, Evaluation.SETTINGS)),
            mix=MixSettings(**take(validated_data, Evaluation.MIX_SETTINGS)),
            grades=(file.name, read_limited(file)) if file else None,
            options=take_options(validated_data),
            **validated_data,
        )


class EvaluationViewSet(
    Cancellable, Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Evaluation]
):
    """Schemes measured on pseudo-venues, or against grades sent as a multipart file."""

    queryset = Evaluation.visible()
    serializer_class = EvaluationSerializer
    filterset_fields = ["dataset"]

    def start_again(self, subject: Evaluation) -> None:
        retry_evaluation(subject)

    def stop(self, subject: Evaluation) -> None:
        cancel_evaluation(subject)

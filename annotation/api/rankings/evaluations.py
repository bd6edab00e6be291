from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.deleting import Deleting
from annotation.api.common.file_options import (
    ReadOptionsSerializer,
    TableFileSerializer,
    take_options,
)
from annotation.api.common.streaming import BINARY_RESPONSE, EXCEL, AnyAccept, for_excel
from annotation.api.common.strict import take, validated
from annotation.api.operations.jobs import Cancellable
from annotation.api.rankings.ranking_work import RankingWorkSerializer
from annotation.downloads import table_download
from annotation.models import Evaluation
from annotation.services.rankings.evaluations import (
    cancel_evaluation,
    retry_evaluation,
    start_evaluation,
)
from annotation.services.rankings.reports import add_mixed_scores, mixed_table, remove_mixed_scores
from modeling.common.settings import MixSettings, RankSettings
from modeling.files.files import read_limited
from modeling.files.writing import FORMATS


class EvaluationSerializer(RankingWorkSerializer, ReadOptionsSerializer):
    kind = serializers.CharField(read_only=True, help_text="pseudo-venues or grades")
    invented = serializers.BooleanField(source="dataset.invented", read_only=True)
    grades = serializers.FileField(
        write_only=True, required=False, help_text="`review_id, grade`. Replaces pseudo-venues."
    )
    owner_answers = serializers.BooleanField(
        write_only=True, required=False, help_text="Use the owners' answers as the grades."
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
            *("grades", "owner_answers", "columns", "encoding", "report", "created_at"),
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


class MixedScoresSerializer(TableFileSerializer):
    name = serializers.CharField(help_text="Lower-case letters, digits, - and _.")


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

    @extend_schema(
        request={"multipart/form-data": MixedScoresSerializer},
        responses={201: EvaluationSerializer},
    )
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def scores(self, request: Request, pk: str) -> Response:
        """Add a ranker to the report, by its scores for the reviews of `mixed.csv`."""
        evaluation, given = self.get_object(), MixedScoresSerializer(data=request.data)
        name = validated(given)["name"]
        add_mixed_scores(evaluation, name=name, content=given.upload()[1], options=given.options())
        return Response(self.get_serializer(evaluation).data, status.HTTP_201_CREATED)

    @extend_schema(parameters=[OpenApiParameter("name", location="path")], responses={204: None})
    @action(detail=True, methods=["delete"], url_path="scores/(?P<name>[a-z0-9_-]+)")
    def remove_scores(self, request: Request, pk: str, name: str) -> Response:
        """Take a ranker that was added out of the report."""
        remove_mixed_scores(self.get_object(), name)
        return Response(status=status.HTTP_204_NO_CONTENT)


class MixedQuery(serializers.Serializer[Any]):
    dataset = serializers.IntegerField(required=False, help_text="From 1. Default: all.")


class MixedExport(generics.GenericAPIView[Evaluation]):
    queryset = Evaluation.visible()
    lookup_url_kwarg = "id"
    content_negotiation_class = AnyAccept
    pagination_class = None
    filter_backends = []

    @extend_schema(
        parameters=[
            MixedQuery,
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
            EXCEL,
        ],
        responses=BINARY_RESPONSE,
    )
    def get(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """The mixed datasets, for a ranker of your own. Nothing marks the planted reviews."""
        evaluation, asked = self.get_object(), validated(MixedQuery(data=request.query_params))
        columns, rows = mixed_table(evaluation, asked.get("dataset"))
        name = f"evaluation-{evaluation.pk}-mixed"
        return table_download(name, extension, columns, rows, excel=for_excel(request))

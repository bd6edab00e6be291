"""Model judges. What they come to is in a study's results."""

from collections.abc import Iterator
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, status, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.file_options import ReadOptionsSerializer, take_options
from annotation.api.common.streaming import Export
from annotation.api.common.strict import Strict, reference, validated
from annotation.models.studies import Judge, Study
from annotation.services.studies.judges import add_verdicts, remove_judge, verdict_rows
from modeling.files.files import read_limited
from modeling.files.writing import Row
from modeling.stats.judge_files import LONGEST_NAME

_JUDGES = Judge.objects.filter(study__published=True)


class JudgeSerializer(serializers.ModelSerializer[Judge]):
    class Meta:
        model = Judge
        fields = read_only_fields = ["id", "study", "name", "pair_count", "created_at"]


class VerdictFileSerializer(Strict, ReadOptionsSerializer):
    study = reference(Study.visible())
    name = serializers.CharField(
        max_length=LONGEST_NAME,
        required=False,
        allow_blank=True,
        help_text="For rows with no `judge`. Default: the file's name.",
    )
    file = serializers.FileField(
        help_text="With `choice`, and `pair` or else `prompt_id`, `left` and `right`."
    )


class AddedVerdictsSerializer(serializers.Serializer[Any]):
    judges = JudgeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="On rows left out.")


class JudgeViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Judge]):
    """Programs that have given verdicts on a study's pairs. Those never count as votes."""

    queryset = _JUDGES.defer("verdicts")
    serializer_class = JudgeSerializer
    parser_classes = [MultiPartParser]
    filterset_fields = ["study"]

    @extend_schema(request=VerdictFileSerializer, responses={201: AddedVerdictsSerializer})
    def create(self, request: Request) -> Response:
        """A judge that the study already has keeps its verdicts on the other pairs."""
        given = validated(VerdictFileSerializer(data=request.data))
        file, options = given.pop("file"), take_options(given)
        added = add_verdicts(
            file_name=file.name, content=read_limited(file), options=options, **given
        )
        return Response(AddedVerdictsSerializer(added).data, status.HTTP_201_CREATED)

    def perform_destroy(self, instance: Judge) -> None:
        remove_judge(instance)


class VerdictSerializer(serializers.Serializer[Any]):
    judge = serializers.CharField()
    pair = serializers.IntegerField()
    choice = serializers.CharField(help_text="A scheme, or `undecided`.")
    left = serializers.CharField(help_text="The pair's `scheme_a`.")
    right = serializers.CharField()
    venue_id = serializers.CharField()
    simulated = serializers.BooleanField(help_text="Always true: a program made them.")

    def get_fields(self) -> dict[str, Any]:
        judge = getattr(self.context.get("view"), "judge", None)
        further = range(2, len(judge.study.questions) + 1) if judge else ()
        return super().get_fields() | {f"choice_{n}": serializers.CharField() for n in further}


class VerdictExport(Export):
    """All of a judge's verdicts, streamed, in a form that can be uploaded again."""

    queryset = Judge.objects.none()  # for the schema
    serializer_class = VerdictSerializer
    file_name = "judge-{id}-verdicts"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.judge = generics.get_object_or_404(_JUDGES, pk=self.kwargs["id"])

    def rows(self, fields: list[Any]) -> Iterator[Row]:
        return verdict_rows(self.judge)

"""A study's pairs and votes, paginated or streamed."""

from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django.db.models import Case, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce
from rest_framework import generics, serializers
from rest_framework.request import Request

from annotation.api.common.streaming import Export
from annotation.api.studies.redaction import PSEUDONYMOUS, RedactingSerializer
from annotation.models.studies import Pair, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.pairs import published_pairs
from modeling.stats.vote_files import joined_names

_ROWS_A_QUERY = 10_000


class PairSerializer(serializers.Serializer[Pair]):
    pair = serializers.IntegerField(source="number")
    venue_id = serializers.CharField(source="group.key", help_text="Or a file's `prompt_id`.")
    venue_name = serializers.CharField(source="group.heading")
    category = serializers.CharField(source="group.category")
    spearman = serializers.FloatField(allow_null=True)
    rank_gap = serializers.FloatField(
        allow_null=True, help_text="The sum of the two schemes' gaps in rank."
    )
    scheme_a = serializers.CharField(source="name_a")
    review_a = serializers.CharField(
        source="text_a.key", help_text="The id of text_a, if it has one."
    )
    text_a = serializers.CharField(source="text_a.text")
    scheme_b = serializers.CharField(source="name_b")
    review_b = serializers.CharField(
        source="text_b.key", help_text="The id of text_b, if it has one."
    )
    text_b = serializers.CharField(source="text_b.text")
    invented = serializers.BooleanField(source="study.invented")
    context = serializers.CharField(source="shown_context")  # type: ignore[assignment]


class PairFilter(filters.FilterSet):
    venue_id = filters.CharFilter("group__key")
    category = filters.CharFilter("group__category")


class _Pairs(generics.GenericAPIView[Pair]):
    queryset = Pair.objects.none()  # for the schema
    serializer_class = PairSerializer
    filterset_class = PairFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        self.study = study = generics.get_object_or_404(Study.visible(), pk=self.kwargs["id"])
        if not study.job.finished:
            raise ConflictError(f"The study has no pairs. {study.job.message}")
        pairs = published_pairs(study).annotate(
            name_a=study.scheme_named_by("scheme_a"),
            name_b=study.scheme_named_by("scheme_b"),
            shown_context=Coalesce("context__text", Value(""), output_field=TextField()),
        )
        return super().filter_queryset(pairs)


class PairList(_Pairs, generics.ListAPIView[Pair]):
    """A file's by prompt. Of rankings, each two schemes' from the lowest Spearman ρ on."""


class PairExport(_Pairs, Export):
    """All of a study's pairs, streamed."""

    file_name = "study-{id}-pairs"

    def parts(self, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
        for last in range(0, self.study.pair_count, _ROWS_A_QUERY):
            yield rows.filter(number__gt=last, number__lte=last + _ROWS_A_QUERY)


class VoteSerializer(RedactingSerializer):
    identifying = ("annotator_name", "voted_at", "comment")

    annotator = serializers.IntegerField(source="annotator.number")
    annotator_name = serializers.CharField(source="annotator.name")
    pair = serializers.IntegerField(source="pair.number")
    choice = serializers.CharField(help_text="A scheme, or `undecided`.")
    left = serializers.CharField(help_text="The scheme whose text was shown first.")
    right = serializers.CharField(help_text="The scheme whose text was shown second.")
    position = serializers.IntegerField(help_text="In this annotator's order.")
    venue_id = serializers.CharField(source="pair.group.key")
    category = serializers.CharField(source="pair.group.category")
    voted_at = serializers.DateTimeField(source="created_at")
    simulated = serializers.BooleanField(source="study.simulated")
    invented = serializers.BooleanField(source="study.invented")
    excluded = serializers.BooleanField(
        source="left_out", help_text="Its annotator is, or it is surplus."
    )
    left_length = serializers.IntegerField(help_text="In characters.")
    right_length = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True)
    reason = serializers.CharField()
    comment = serializers.CharField()
    sampling = serializers.CharField(source="study.stated_sampling")
    stop_early = serializers.BooleanField(source="study.stop_early")
    complete_at = serializers.IntegerField(help_text="The votes that complete a pair.")
    schemes = serializers.CharField(
        source="compared", help_text="Separated by spaces. A name that has one is in double quotes."
    )
    planned_votes = serializers.IntegerField(source="study.planned_votes")
    study_pairs = serializers.IntegerField(source="study.pair_count")
    serial = serializers.IntegerField(source="pk", help_text="A later vote has a higher one.")
    surplus = serializers.BooleanField(
        source="past_limit", help_text="Past its pair's limit, after someone was reinstated."
    )
    pair_choice = serializers.CharField(source="study.pair_choice")

    def get_fields(self) -> dict[str, Any]:
        """`choice_2` to `choice_5` follow, in a study that asks that many questions."""
        study = getattr(self.context.get("view"), "study", None)
        further = range(2, len(study.questions) + 1) if study else ()
        return super().get_fields() | {f"choice_{n}": serializers.CharField() for n in further}


class VoteFilter(filters.FilterSet):
    annotator = filters.NumberFilter("annotator__number")
    pair = filters.NumberFilter("pair__number")
    choice = filters.CharFilter()
    excluded = filters.BooleanFilter("left_out")
    venue_id = filters.CharFilter("pair__group__key")


class _Votes(generics.GenericAPIView[Vote]):
    queryset = Vote.objects.none()  # for the schema
    serializer_class = VoteSerializer
    filterset_class = VoteFilter

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.study = generics.get_object_or_404(Study.visible(), pk=self.kwargs["id"])

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        study = self.study
        surplus = Q(pk__in=Vote.surplus([study]))
        votes = Vote.unblinded(study).annotate(
            past_limit=Case(When(surplus, then=True), default=False),
            left_out=Case(When(surplus, then=True), default="annotator__excluded"),
            left_length=Case(When(a_first=True, then="pair__length_a"), default="pair__length_b"),
            right_length=Case(When(a_first=True, then="pair__length_b"), default="pair__length_a"),
            complete_at=Value(study.complete_at),
            compared=Value(joined_names(study.schemes)),
        )
        related = "annotator", "study", "pair__group"
        return super().filter_queryset(votes.select_related(*related))


@PSEUDONYMOUS
class VoteList(_Votes, generics.ListAPIView[Vote]):
    """The votes, by annotator and in the order that they were made."""


@PSEUDONYMOUS
class VoteExport(_Votes, Export):
    """All of a study's votes, streamed. `samr agreement` reads either format."""

    file_name = "study-{id}-votes"

    def shared_values(self) -> dict[str, object]:
        names = "simulated", "stop_early", "complete_at", "planned_votes"
        shared = {name: getattr(self.study, name) for name in names}
        return shared | {
            "invented": self.study.invented,
            "schemes": joined_names(self.study.schemes),
            "study_pairs": self.study.pair_count,
            "sampling": self.study.stated_sampling,
            "pair_choice": self.study.pair_choice,
        }

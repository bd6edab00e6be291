"""Where two of a run's rankings disagree."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound

from annotation.api.common.streaming import Export
from annotation.api.common.strict import validated
from annotation.api.operations.jobs import finished
from annotation.models import Run
from annotation.services.rankings.disagreement import Disagreement
from modeling.files.writing import Row

_ROWS_AT_ONCE = 2000


class _Schemes(serializers.Serializer[Any]):
    schemes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Give it twice. Default: samr-vt and chi2, or else the run's first two.",
    )


class VenuesQuery(_Schemes):
    min_reviews = serializers.IntegerField(
        min_value=2, required=False, help_text="Default: 15, unless no venue has as many."
    )


class ReviewsQuery(_Schemes):
    venue_id = serializers.CharField(required=False, help_text="Default: the least correlated.")


class _Invented(serializers.BooleanField):
    def get_attribute(self, instance: Any) -> bool:
        return bool(self.context["view"].disagreement.run.dataset.invented)


class VenueCorrelationSerializer(serializers.Serializer[Any]):
    venue_id = serializers.CharField(source="venue.key")
    venue_name = serializers.CharField(source="venue.name")
    category = serializers.CharField(source="venue.category")
    review_count = serializers.IntegerField()
    spearman = serializers.FloatField(help_text="Over the reviews that both schemes scored.")
    invented = _Invented()


class ComparedReviewSerializer(serializers.Serializer[Any]):
    review_id = serializers.CharField(source="review.key")
    text = serializers.CharField(source="review.text")
    rank_a = serializers.IntegerField(help_text="By the first scheme.")
    score_a = serializers.FloatField(allow_null=True)
    rank_b = serializers.IntegerField(help_text="By the second scheme.")
    score_b = serializers.FloatField(allow_null=True)
    pair = serializers.IntegerField(allow_null=True, help_text="1 for the most disagreeing pair.")
    favoured_by = serializers.CharField(help_text="The scheme that puts it first in its pair.")
    invented = _Invented()


class _Rows(generics.GenericAPIView[Any]):
    query: type[_Schemes]
    filter_backends = []

    @cached_property
    def asked(self) -> dict[str, Any]:
        return validated(self.query(data=self.request.query_params))

    @cached_property
    def disagreement(self) -> Disagreement:
        run = finished(Run.visible(), self.kwargs["id"], "rankings")
        return Disagreement(run, self.asked.get("schemes", ()))


class _RowsExport(_Rows, Export):
    def rows(self, fields: list[Any]) -> Iterator[Row]:
        found: Any = self.get_queryset()
        return (
            [field.get_attribute(row) for field in fields]
            for start in range(0, len(found), _ROWS_AT_ONCE)
            for row in found[start : start + _ROWS_AT_ONCE]
        )


class _Venues(_Rows):
    query, serializer_class = VenuesQuery, VenueCorrelationSerializer

    def get_queryset(self) -> Any:
        return self.disagreement.venues(self.asked.get("min_reviews"))


@extend_schema_view(get=extend_schema(parameters=[VenuesQuery]))
class DisagreementList(_Venues, generics.ListAPIView[Any]):
    """The venues by Spearman's ρ between two schemes, lowest first, where it is defined."""


@extend_schema_view(get=extend_schema(parameters=[VenuesQuery]))
class DisagreementExport(_Venues, _RowsExport):
    """Every venue's ρ, streamed."""

    file_name = "run-{id}-disagreement"


class _Reviews(_Rows):
    query, serializer_class = ReviewsQuery, ComparedReviewSerializer

    def get_queryset(self) -> Any:
        run = self.disagreement.run
        if key := self.asked.get("venue_id"):
            venue = run.dataset.venues_up_to(run.last_import_id).filter(key=key).first()
        else:
            venue = next((row.venue for row in self.disagreement.venues()[:1]), None)
        if venue is None:
            raise NotFound(f"{run} has no such venue.")
        return self.disagreement.side_by_side(venue)


@extend_schema_view(get=extend_schema(parameters=[ReviewsQuery]))
class SideBySideList(_Reviews, generics.ListAPIView[Any]):
    """One venue's reviews with both schemes' ranks, in the first scheme's order."""


@extend_schema_view(get=extend_schema(parameters=[ReviewsQuery]))
class SideBySideExport(_Reviews, _RowsExport):
    """All of the venue's reviews with both schemes' ranks, streamed."""

    file_name = "run-{id}-side-by-side"

"""A run's ranked reviews, paginated or streamed."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from rest_framework import generics, serializers

from annotation.api.streaming import Export
from annotation.models import RankedReview, Run
from annotation.services.errors import ConflictError
from modeling.schemes import SCHEMES


class RankedReviewSerializer(serializers.Serializer[RankedReview]):
    venue_id = serializers.CharField(source="venue.key")
    venue_name = serializers.CharField(source="venue.name")
    category = serializers.CharField(source="venue.category")
    review_id = serializers.CharField(source="review.key")
    scheme = serializers.CharField(source="ranking.scheme")
    rank = serializers.IntegerField(help_text="1 is the most unexpected in its venue.")
    score = serializers.FloatField(allow_null=True, help_text="Null with no known word.")
    text = serializers.CharField(source="review.text")
    topic = serializers.IntegerField(allow_null=True, help_text="A topic's number, under SAMR.")
    invented = serializers.BooleanField(source="venue.dataset.invented")


class RankedReviewFilter(filters.FilterSet):
    scheme = filters.ChoiceFilter("ranking__scheme", choices=[(name, name) for name in SCHEMES])
    venue_id = filters.CharFilter("venue__key")
    category = filters.CharFilter("venue__category")
    max_rank = filters.NumberFilter("rank", "lte", help_text="Only each venue's top reviews.")
    topic = filters.NumberFilter()


class _RankedReviews(generics.GenericAPIView[RankedReview]):
    queryset = RankedReview.objects.select_related("ranking", "venue__dataset", "review")
    serializer_class = RankedReviewSerializer
    filterset_class = RankedReviewFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        run = generics.get_object_or_404(Run.visible(), pk=self.kwargs["id"])
        if not run.job.finished:
            raise ConflictError(f"{run} has no rankings: its status is {run.job.status}.")
        if reason := run.unavailable.get(self.request.query_params.get("scheme")):
            raise ConflictError(reason)
        # With the ids in hand, the database reads its index in order and sorts nothing.
        rankings = list(run.published_rankings.values_list("pk", flat=True))
        return super().filter_queryset(queryset.filter(ranking__in=rankings))


class RankingList(_RankedReviews, generics.ListAPIView[RankedReview]):
    """One row for each review and scheme, by scheme, venue and rank."""


class RankingExport(_RankedReviews, Export):
    """All of a run's ranked reviews, streamed."""

    file_name = "run-{id}-rankings"

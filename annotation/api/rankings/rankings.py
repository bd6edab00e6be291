"""A run's ranked reviews, paginated or streamed."""

from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django_filters.utils import translate_validation
from rest_framework import generics, serializers

from annotation.api.common.search import search_filter
from annotation.api.common.streaming import Export
from annotation.api.operations.jobs import finished
from annotation.models import RankedReview, Run
from annotation.services.errors import ConflictError
from annotation.services.owners.review_lists import INCIDENT_CHOICES
from annotation.services.rankings.ranked_lists import Filters, ListByRank
from modeling.common.errors import InputError
from modeling.reader.answers import REASON_LABELS
from modeling.schemes.explanations import TONES


class RankedReviewSerializer(serializers.Serializer[RankedReview]):
    venue_id = serializers.CharField(source="venue.key")
    venue_name = serializers.CharField(source="venue.name")
    category = serializers.CharField(source="venue.category")
    review_id = serializers.CharField(source="review.key")
    scheme = serializers.CharField(source="ranking.scheme")
    rank = serializers.IntegerField(help_text="1 is the most unexpected in its venue.")
    score = serializers.FloatField(allow_null=True, help_text="Null if it has none.")
    text = serializers.CharField(source="review.text")
    reasons = serializers.CharField(help_text="Separated by spaces. Blank where unsure.")
    polarity = serializers.CharField(help_text="positive, negative or blank.")
    passage = serializers.CharField(help_text="The part of a longer text behind its score.")
    notable = serializers.BooleanField(allow_null=True, help_text="Whether it stands out.")
    topic = serializers.IntegerField(allow_null=True, help_text="A topic's number, under SAMR.")
    invented = serializers.BooleanField(source="venue.dataset.invented")
    incident = serializers.CharField(help_text="The kind of incident that it reports, or blank.")
    unread = serializers.BooleanField(allow_null=True, help_text="Its language cannot be read.")
    stars = serializers.CharField(source="review.stars", help_text="From 1 to 5, or blank.")
    date = serializers.DateField(source="review.day", allow_null=True, help_text="If it is known.")


class RankedReviewFilter(filters.FilterSet):
    """Only describes and checks the parameters. A ListByRank applies them."""

    scheme = filters.CharFilter()
    venue_id = filters.CharFilter()
    category = filters.CharFilter()
    max_rank = filters.NumberFilter(help_text="Only each venue's top reviews, within any dates.")
    topic = filters.NumberFilter()
    notable = filters.BooleanFilter()
    reason = filters.ChoiceFilter(choices=list(REASON_LABELS.items()))
    polarity = filters.ChoiceFilter(choices=[(name, name) for name in TONES.values() if name])
    incident = filters.ChoiceFilter(choices=list(INCIDENT_CHOICES.items()))
    unread = filters.BooleanFilter()
    since = filters.DateFilter()
    until = filters.DateFilter()
    search = search_filter(more_help="A venue's name finds all its reviews.")


class _RankedReviews(generics.GenericAPIView[RankedReview]):
    queryset = RankedReview.objects.all()
    serializer_class = RankedReviewSerializer
    filterset_class = RankedReviewFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        run = finished(Run.visible(), self.kwargs["id"], "rankings")
        form = RankedReviewFilter(self.request.query_params, queryset).form
        if not form.is_valid():
            raise translate_validation(form.errors)
        asked, rankings = form.cleaned_data, run.published_rankings
        if scheme := asked.pop("scheme"):
            if scheme not in run.schemes:
                known = ", ".join(run.schemes)
                raise InputError(f"{run} has no scheme '{scheme}'. It has {known}.")
            if scheme in run.unavailable:
                raise ConflictError(run.unavailable[scheme])
            rankings = rankings.filter(scheme=scheme)
        asked |= {
            name: int(asked[name]) for name in ("max_rank", "topic") if asked[name] is not None
        }
        self.listed = ListByRank(run.dataset, list(rankings), Filters(**asked))
        return queryset


class RankingList(_RankedReviews, generics.ListAPIView[RankedReview]):
    """One row for each review and scheme, by scheme, venue and rank."""

    def paginate_queryset(self, queryset: Any) -> Any:
        return super().paginate_queryset(self.listed)  # type: ignore[arg-type]


class RankingExport(_RankedReviews, Export):
    """All of a run's ranked reviews, streamed."""

    file_name = "run-{id}-rankings"

    def parts(self, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
        return self.listed.parts(rows)

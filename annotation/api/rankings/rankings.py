"""A run's ranked reviews, paginated or streamed."""

from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django.db.models import QuerySet, Window
from django.db.models.functions import RowNumber
from rest_framework import generics, serializers

from annotation.api.common.search import search_filter
from annotation.api.common.streaming import Export
from annotation.models import Dataset, RankedReview, Run
from annotation.paging import paginator_of
from annotation.services.errors import ConflictError
from annotation.services.owners.review_lists import INCIDENT_CHOICES, narrowed
from modeling.common.errors import InputError
from modeling.reader.answers import REASON_LABELS
from modeling.schemes.explanations import TONES

_VENUES_A_QUERY = 500
_OF_ONE_SCHEME = "max_rank", "topic", "notable", "reason", "polarity", "incident", "unread"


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
    scheme = filters.CharFilter(method="already_chosen")
    venue_id = filters.CharFilter("key", method="of_venues")
    category = filters.CharFilter(method="of_venues")
    max_rank = filters.NumberFilter(
        method="among_the_first", help_text="Only each venue's top reviews, within any dates."
    )
    topic = filters.NumberFilter()
    notable = filters.BooleanFilter()
    reason = filters.ChoiceFilter(method="narrow", choices=list(REASON_LABELS.items()))
    polarity = filters.ChoiceFilter(choices=[(name, name) for name in TONES.values() if name])
    incident = filters.ChoiceFilter(method="narrow", choices=list(INCIDENT_CHOICES.items()))
    unread = filters.BooleanFilter()
    since = filters.DateFilter(method="narrow")
    until = filters.DateFilter(method="narrow")
    search = search_filter("narrow", "A venue's name finds all its reviews.")

    @property
    def dataset(self) -> Dataset:
        return self.request.parser_context["view"].run.dataset

    def already_chosen(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return rows

    def of_venues(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return rows.filter(venue__in=self.dataset.venues.filter(**{name: value}))

    def among_the_first(self, rows: QuerySet[Any], name: str, value: Any) -> QuerySet[Any]:
        dates = {end: self.form.cleaned_data[end] for end in ("since", "until")}
        if not any(dates.values()):
            return rows.filter(rank__lte=value)
        place = Window(RowNumber(), partition_by=["ranking", "venue"], order_by="rank")
        first = (
            narrowed(rows, self.dataset, **dates).alias(place=place).filter(place__lte=int(value))
        )
        return rows.filter(pk__in=first.order_by().values("pk"))

    def narrow(self, rows: QuerySet[Any], name: str, value: Any) -> QuerySet[Any]:
        return narrowed(rows, self.dataset, **{name: value})


class _RankedReviews(generics.GenericAPIView[RankedReview]):
    queryset = RankedReview.objects.select_related("ranking", "venue__dataset", "review")
    serializer_class = RankedReviewSerializer
    filterset_class = RankedReviewFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        self.run = run = generics.get_object_or_404(Run.visible(), pk=self.kwargs["id"])
        if not run.job.finished:
            raise ConflictError(f"{run} has no rankings: its status is {run.job.status}.")
        asked = self.request.query_params
        scheme = asked.get("scheme")
        if scheme and scheme not in run.schemes:
            raise InputError(f"{run} has no scheme '{scheme}'. It has {', '.join(run.schemes)}.")
        if scheme in run.unavailable:
            raise ConflictError(run.unavailable[scheme])
        rankings = run.published_rankings
        if scheme:
            rankings = rankings.filter(scheme=scheme)
        if (
            asked.get("reason")
            or asked.get("polarity")
            or asked.get("incident")
            or asked.get("notable", "").lower() == "true"
        ):
            rankings = rankings.filter(explained=True)
        if asked.get("topic"):
            rankings = rankings.filter(has_topics=True)
        # With the ids in hand, the database reads its index in order and sorts nothing.
        self.ranking_ids = ids = list(rankings.values_list("pk", flat=True))
        return super().filter_queryset(queryset.filter(ranking__in=ids))


class RankingList(_RankedReviews, generics.ListAPIView[RankedReview]):
    """One row for each review and scheme, by scheme, venue and rank."""

    def paginate_queryset(self, queryset: Any) -> Any:
        asked = self.request.query_params

        def pages_of(rows: QuerySet[Any], size: int) -> Any:
            pages = paginator_of(rows, size, sparse=True)
            # Every ranking has the same reviews, so one is counted for all.
            if len(self.ranking_ids) > 1 and not any(map(asked.get, _OF_ONE_SCHEME)):
                first = rows.filter(ranking=self.ranking_ids[0])
                pages.count = first.count() * len(self.ranking_ids)
            return pages

        if asked.get("search"):
            self.paginator.django_paginator_class = pages_of  # type: ignore[union-attr]
        return super().paginate_queryset(queryset)


class RankingExport(_RankedReviews, Export):
    """All of a run's ranked reviews, streamed."""

    file_name = "run-{id}-rankings"

    def parts(self, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
        venues = list(self.run.dataset.venues.order_by("pk").values_list("pk", flat=True))
        for ranking in self.ranking_ids:
            for start in range(0, len(venues), _VENUES_A_QUERY):
                some = venues[start : start + _VENUES_A_QUERY]
                yield rows.filter(ranking=ranking, venue__gte=some[0], venue__lte=some[-1])

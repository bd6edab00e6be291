"""Opinion runs, and the opinions that they found."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from rest_framework import generics, mixins, serializers, viewsets

from annotation.api.common.deleting import Deleting
from annotation.api.common.streaming import Export
from annotation.api.common.strict import reference
from annotation.api.operations.jobs import Cancellable, JobSerializer, finished
from annotation.models import Dataset, Opinion, OpinionRun, Review, Venue
from annotation.services.datasets.search import among, keys_of
from annotation.services.rankings.opinion_runs import start_opinion_run
from modeling.reader.answers import ASPECTS, POLARITIES


class OpinionRunSerializer(JobSerializer):
    dataset = reference(Dataset.visible())
    unread_count = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="Reviews in a language that cannot be read."
    )

    class Meta:
        model = OpinionRun
        read_only_fields = ["opinion_count", "created_at"]
        fields = ["id", "dataset", "status", "progress", "message", "unread_count"]
        fields += read_only_fields

    def create(self, validated_data: dict[str, Any]) -> OpinionRun:
        return start_opinion_run(validated_data["dataset"])


class OpinionRunViewSet(
    Cancellable, Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[OpinionRun]
):
    """A worker lists what each review praises or blames, linked to the dataset's menus."""

    queryset = OpinionRun.visible()
    serializer_class = OpinionRunSerializer
    filterset_fields = ["dataset"]


class OpinionSerializer(serializers.Serializer[Opinion]):
    venue_id = serializers.CharField(source="venue.key")
    review_id = serializers.CharField(source="review.key")
    start = serializers.IntegerField(help_text="With `end`, the target's place, in characters.")
    end = serializers.IntegerField()
    target = serializers.CharField()
    item = serializers.CharField(allow_blank=True, help_text="The menu line, if it is one.")
    aspect = serializers.CharField(help_text=", ".join(ASPECTS))
    polarity = serializers.CharField(help_text=", ".join(POLARITIES))
    confidence = serializers.FloatField(help_text="The reader's chance of that polarity.")
    sentence = serializers.CharField()
    invented = serializers.BooleanField(source="venue.dataset.invented")


class OpinionFilter(filters.FilterSet):
    venue_id = filters.CharFilter("venue", method="by_key")
    review_id = filters.CharFilter("review", method="by_key")
    item = filters.CharFilter()
    aspect = filters.ChoiceFilter(choices=[(name, name) for name in ASPECTS])
    polarity = filters.ChoiceFilter(choices=[(name, name) for name in POLARITIES])

    def by_key(self, rows: QuerySet[Any], name: str, key: str) -> QuerySet[Any]:
        """A join would look up the key of every row."""
        model = Venue if name == "venue" else Review
        return rows.filter(among(name, keys_of(model.everything.filter(key=key))))


class _Opinions(generics.GenericAPIView[Opinion]):
    queryset = Opinion.objects.select_related("venue__dataset", "review")
    serializer_class = OpinionSerializer
    filterset_class = OpinionFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        run = finished(OpinionRun.visible(), self.kwargs["id"], "opinions")
        return super().filter_queryset(queryset.filter(opinion_run=run))


class OpinionList(_Opinions, generics.ListAPIView[Opinion]):
    """One row for each opinion, by venue, review and place."""


class OpinionExport(_Opinions, Export):
    """All of an opinion run's rows, streamed."""

    file_name = "opinion-run-{id}"

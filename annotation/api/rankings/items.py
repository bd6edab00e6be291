"""Item runs, and their ranked items."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from rest_framework import generics, mixins, serializers, viewsets

from annotation.api.common.deleting import Deleting
from annotation.api.common.file_options import ReadOptionsSerializer, take_options
from annotation.api.common.streaming import Export
from annotation.api.common.strict import reference, take
from annotation.api.operations.jobs import Cancellable, JobSerializer, finished
from annotation.models import Dataset, ItemRun, RankedItem
from annotation.services.rankings.item_runs import start_item_run
from modeling.common.settings import ItemSettings
from modeling.files.files import read_limited
from modeling.items.schemes import ITEM_SCHEMES
from modeling.text.words import word_list


class ItemRunSerializer(JobSerializer, ReadOptionsSerializer):
    dataset = reference(Dataset.visible())
    schemes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text=", ".join(ITEM_SCHEMES) + ", or outside scores of items",
    )
    positive_words = serializers.ListField(
        child=serializers.CharField(), required=False, allow_null=True
    )
    truth = serializers.FileField(
        write_only=True, required=False, help_text="`venue_id, item, mean_stars`, for a `report`."
    )
    statistics = serializers.JSONField(
        read_only=True, allow_null=True, help_text="Of its reviews and items, once finished."
    )

    class Meta:
        model = ItemRun
        read_only_fields = ["unavailable", "notes", "report", "created_at"]
        fields = [
            *("id", "dataset", "status", "progress", "message", "schemes", "truth"),
            *("columns", "encoding", *read_only_fields, *ItemRun.SETTINGS, "statistics"),
        ]

    def validate_positive_words(self, entries: list[str] | None) -> frozenset[str] | None:
        return None if entries is None else word_list(entries)

    def create(self, validated_data: dict[str, Any]) -> ItemRun:
        file = validated_data.pop("truth", None)
        return start_item_run(
            settings=ItemSettings(**take(validated_data, ItemRun.SETTINGS)),
            truth=(file.name, read_limited(file)) if file else None,
            options=take_options(validated_data),
            **validated_data,
        )


class ItemRunViewSet(
    Cancellable, Deleting, mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[ItemRun]
):
    """A worker ranks each venue's dishes or attractions, by its menu or the `item` column."""

    queryset = ItemRun.visible()
    serializer_class = ItemRunSerializer
    filterset_fields = ["dataset"]


class RankedItemSerializer(serializers.Serializer[RankedItem]):
    venue_id = serializers.CharField(source="venue.key")
    item = serializers.CharField()
    scheme = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True, help_text="Null if nobody mentions it.")
    score = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="With `high`, a 95% interval.")
    high = serializers.FloatField(allow_null=True)
    mentions = serializers.IntegerField()
    frequency_rank = serializers.IntegerField(allow_null=True)
    quotes_for = serializers.CharField(help_text="One a line.")
    quotes_against = serializers.CharField(help_text="One a line.")
    invented = serializers.BooleanField(source="venue.dataset.invented")


class RankedItemFilter(filters.FilterSet):
    scheme = filters.CharFilter()
    venue_id = filters.CharFilter("venue__key")
    max_rank = filters.NumberFilter("rank", "lte")


class _RankedItems(generics.GenericAPIView[RankedItem]):
    queryset = RankedItem.objects.select_related("venue__dataset")
    serializer_class = RankedItemSerializer
    filterset_class = RankedItemFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        run = finished(ItemRun.visible(), self.kwargs["id"], "rankings")
        scheme = self.request.query_params.get("scheme")
        if scheme and scheme not in (*ITEM_SCHEMES, *run.schemes):
            raise serializers.ValidationError({"scheme": [f"There is no scheme '{scheme}'."]})
        return super().filter_queryset(queryset.filter(item_run=run))


class ItemList(_RankedItems, generics.ListAPIView[RankedItem]):
    """One row for each item and scheme, by scheme, venue and rank."""


class ItemExport(_RankedItems, Export):
    """All of an item run's rows, streamed."""

    file_name = "item-run-{id}"

"""Datasets, and the venues and reviews in them."""

from typing import Any

import django_filters as filters
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

from annotation.api.imports import ImportSerializer
from annotation.api.reading import ReviewFileSerializer
from annotation.api.streaming import BINARY_RESPONSE, AnyAccept, file_download
from annotation.api.strict import take
from annotation.models import Dataset, Review, Venue
from annotation.services.datasets import delete_dataset, import_dataset


class DatasetSerializer(ReviewFileSerializer, serializers.ModelSerializer[Dataset]):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    notes = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="What was skipped or assumed."
    )
    imports = ImportSerializer(many=True, read_only=True)

    class Meta:
        model = Dataset
        read_only_fields = ["review_count", "venue_count", "language_warning"]
        fields = [
            *("id", "name", "file", "columns", "encoding", "date_order", "venue_name", "invented"),
            *(*read_only_fields, "notes", "imports", "created_at"),
        ]

    def create(self, validated_data: dict[str, Any]) -> Dataset:
        file_name, content = self.upload()
        given = take(validated_data, ("name", "invented"))
        return import_dataset(file_name=file_name, content=content, options=self.options(), **given)


class DatasetViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Dataset]
):
    """A POST answers once the reviews are in; see uploads/ for large files and additions.

    Deleting a dataset also deletes its runs, studies and votes.
    """

    queryset = Dataset.visible().prefetch_related("imports__file")
    serializer_class = DatasetSerializer
    parser_classes = [MultiPartParser]
    filterset_fields = ["name", "invented"]

    def perform_destroy(self, instance: Dataset) -> None:
        delete_dataset(instance)

    @extend_schema(responses=BINARY_RESPONSE)
    @action(detail=True, content_negotiation_class=AnyAccept)
    def file(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The latest file, as it was uploaded."""
        return file_download(self.get_object().imports.latest("pk").file)


class VenueSerializer(serializers.Serializer[Venue]):
    dataset = serializers.IntegerField(source="dataset_id")
    venue_id = serializers.CharField(source="key")
    venue_name = serializers.CharField(source="name")
    category = serializers.CharField()
    review_count = serializers.IntegerField()
    invented = serializers.BooleanField(source="dataset.invented")


class VenueFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter(queryset=Dataset.visible())
    venue_id = filters.CharFilter("key")
    category = filters.CharFilter()
    search = filters.CharFilter("name", "icontains", help_text="Part of the name.")


class VenueViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Venue]):
    """The venues of every dataset."""

    queryset = (
        Venue.objects.filter(dataset__published=True).select_related("dataset").order_by("pk")
    )
    serializer_class = VenueSerializer
    filterset_class = VenueFilter


class ReviewSerializer(serializers.Serializer[Review]):
    dataset = serializers.IntegerField(source="venue.dataset_id")
    review_id = serializers.CharField(source="key")
    venue_id = serializers.CharField(source="venue.key")
    user_id = serializers.CharField(source="user_key")
    text = serializers.CharField()
    stars = serializers.CharField()
    date = serializers.CharField()
    item = serializers.CharField()
    import_id = serializers.IntegerField(source="source_id")
    invented = serializers.BooleanField(source="venue.dataset.invented")


class ReviewFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("source__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter("venue__key")
    review_id = filters.CharFilter("key")
    search = filters.CharFilter("text", "icontains", help_text="Part of the text.")


class ReviewViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Review]):
    """The reviews of every dataset, in file order unless the file has over 100,000."""

    queryset = (
        Review.objects.filter(source__dataset__published=True)
        .select_related("venue__dataset")
        .order_by("pk")
    )
    serializer_class = ReviewSerializer
    filterset_class = ReviewFilter

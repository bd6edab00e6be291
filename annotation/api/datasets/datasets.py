"""Datasets, and the venues and reviews in them."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.settings import api_settings

from annotation.api.common.file_options import ReviewFileSerializer
from annotation.api.common.search import search_filter
from annotation.api.common.streaming import BINARY_RESPONSE, AnyAccept, file_download
from annotation.api.common.strict import Strict, take, validated
from annotation.api.datasets.imports import ImportSerializer
from annotation.models import Dataset, Review, Venue
from annotation.services.datasets.additions.merging import MOST_MERGES, likely_merges, merge_venues
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.datasets.search import (
    among,
    current_only,
    find_reviews,
    find_venues,
    keys_of,
)
from annotation.services.datasets.venues import rename_venue
from modeling.common.arrays import Ints
from modeling.common.errors import InputError
from modeling.files.options import MAX_LABEL_LENGTH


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
            *(*read_only_fields, "notes", "imports", "created_at", "rating_scale"),
        ]

    def create(self, validated_data: dict[str, Any]) -> Dataset:
        file_name, content = self.upload()
        given = take(validated_data, ("name", "invented"))
        return import_dataset(file_name=file_name, content=content, options=self.options(), **given)


class MergeSerializer(serializers.Serializer[Any]):
    venue_id = serializers.CharField(help_text="The venue that goes.")
    into = serializers.CharField(help_text="The venue_id of the one that takes its reviews.")


class MergesSerializer(Strict):
    merges = serializers.ListField(child=MergeSerializer(), max_length=MOST_MERGES)


def _venue(dataset: Dataset, key: str) -> Venue:
    if venue := dataset.venues.filter(key=key).first():
        return venue
    raise InputError(f"The dataset has no venue '{key}'.")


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
        files = [source.file for source in self.get_object().imports.all() if source.file]
        return file_download(files[-1])

    @extend_schema(methods=["GET"], responses=MergesSerializer)
    @extend_schema(methods=["POST"], request=MergesSerializer, responses={201: ImportSerializer})
    @action(
        detail=True, methods=["get", "post"], parser_classes=api_settings.DEFAULT_PARSER_CLASSES
    )
    def merges(self, request: Request, pk: str) -> Response:
        """GET suggests venues that may be there twice. POST merges them, as an import to undo."""
        dataset = self.get_object()
        if request.method != "POST":
            likely = [
                {"venue_id": one.key, "into": into.key} for one, into in likely_merges(dataset)
            ]
            return Response({"merges": likely})
        asked = validated(MergesSerializer(data=request.data))["merges"]
        merges = [(_venue(dataset, one["venue_id"]), _venue(dataset, one["into"])) for one in asked]
        source = merge_venues(dataset, merges)
        return Response(ImportSerializer(source).data, status.HTTP_201_CREATED)


class VenueSerializer(Strict):
    dataset = serializers.IntegerField(source="dataset_id", read_only=True)
    venue_id = serializers.CharField(source="key", read_only=True)
    venue_name = serializers.CharField(source="name", max_length=MAX_LABEL_LENGTH)
    category = serializers.CharField(read_only=True)
    review_count = serializers.IntegerField(read_only=True)
    invented = serializers.BooleanField(source="dataset.invented", read_only=True)
    address = serializers.CharField(max_length=MAX_LABEL_LENGTH, allow_blank=True)
    id = serializers.IntegerField(read_only=True)

    def update(self, instance: Venue, validated_data: dict[str, Any]) -> Venue:
        rename_venue(
            instance, **{"name": instance.name, "address": instance.address} | validated_data
        )
        return instance


class VenueFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter(queryset=Dataset.visible())
    venue_id = filters.CharFilter("key")
    category = filters.CharFilter()
    search = filters.CharFilter(method="named", help_text="Part of the name.")

    def named(self, venues: QuerySet[Venue], name: str, search: str) -> QuerySet[Venue]:
        return venues.filter(among("pk", find_venues(search, venues)))


class VenueViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Venue]):
    """The venues of every dataset. A PATCH renames one."""

    queryset = (
        Venue.objects.filter(dataset__published=True, merged_into=None)
        .select_related("dataset")
        .order_by("pk")
    )
    http_method_names = ["get", "patch", "head", "options"]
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
    earlier_text = serializers.CharField(
        source="earlier.text", default=None, allow_null=True, help_text="Before its latest edit."
    )


class ReviewFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("source__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter(method="of_venue")
    review_id = filters.CharFilter("key")
    search = search_filter("with_words")

    def of_venue(self, reviews: QuerySet[Review], name: str, key: str) -> QuerySet[Review]:
        return reviews.filter(venue__in=Venue.everything.filter(key=key))

    def with_words(self, reviews: QuerySet[Review], name: str, search: str) -> QuerySet[Review]:
        return reviews.filter(among("pk", find_reviews(search, self.form.cleaned_data["dataset"])))

    def keys(self) -> Ints | None:
        """Those of a list that may be long. Counting its rows would read every one."""
        given = self.form.cleaned_data
        if given["venue_id"] or given["review_id"]:
            return None
        if given["search"]:
            return current_only(find_reviews(given["search"], given["dataset"]))
        own = (
            {"source__in": [*given["dataset"].imports.only("pk", "dataset")]}
            if given["dataset"]
            else {}
        )
        return current_only(keys_of(Review.everything.filter(**own)))


class ReviewViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Review]):
    """The current reviews of every dataset, in file order unless the file has over 100,000."""

    queryset = (
        Review.objects.filter(source__dataset__published=True)
        .select_related("venue__dataset", "earlier")
        .order_by("pk")
    )
    serializer_class = ReviewSerializer
    filterset_class = ReviewFilter

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        asked = ReviewFilter(request.query_params, self.get_queryset())
        if not asked.is_valid() or (keys := asked.keys()) is None:
            return super().list(request, *args, **kwargs)
        page: Any = self.paginate_queryset(keys) or []  # type: ignore[arg-type]
        reviews = self.get_queryset().filter(among("pk", page))
        return self.get_paginated_response(self.get_serializer(reviews, many=True).data)

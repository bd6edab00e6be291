from typing import Any

import django_filters as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.file_options import TableFileSerializer
from annotation.api.common.strict import StrictSerializer, reference
from annotation.models import Dataset, Menu
from annotation.services.datasets.menus import import_menus, set_menu


class MenuSerializer(StrictSerializer):
    dataset = serializers.IntegerField(source="venue.dataset_id", read_only=True)
    venue_id = serializers.CharField(source="venue.key", read_only=True)
    lines = serializers.ListField(child=serializers.CharField())
    proposed = serializers.BooleanField(read_only=True, help_text="Taken from the reviews.")

    class Meta:
        model = Menu
        fields = ["id", "dataset", "venue_id", "lines", "proposed"]

    def update(self, instance: Menu, validated_data: dict[str, Any]) -> Menu:
        return set_menu(instance.venue, validated_data.get("lines", instance.lines))


class MenuFileSerializer(TableFileSerializer):
    dataset = reference(Dataset.visible(), write_only=True)
    menu_count = serializers.IntegerField(read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)


class MenuFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("venue__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter("venue__key")
    proposed = filters.BooleanFilter()


class MenuViewSet(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Menu]):
    """The names of each venue's items, which later item runs look for."""

    queryset = (
        Menu.objects.filter(venue__dataset__published=True, venue__merged_into=None)
        .select_related("venue")
        .order_by("venue")
    )
    serializer_class = MenuSerializer
    filterset_class = MenuFilter
    http_method_names = ["get", "post", "patch", "head", "options"]

    @extend_schema(request=MenuFileSerializer, responses={201: MenuFileSerializer})
    def create(self, request: Request) -> Response:
        """Upload a file, which replaces the menus of the venues that it names."""
        upload = MenuFileSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        given = upload.validated_data
        count, notes = import_menus(given["dataset"], upload.upload()[1], upload.options())
        return Response({"menu_count": count, "notes": notes}, status.HTTP_201_CREATED)

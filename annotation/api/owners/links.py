from typing import Any

import django_filters as filters
from rest_framework import mixins, serializers, viewsets

from annotation.api.common.strict import StrictSerializer, reference
from annotation.models import Dataset, OwnerLink
from annotation.services.owners.links import create_owner_link, revoke_owner_link
from modeling.schemes import DEFAULT_SCHEME


class OwnerLinkSerializer(StrictSerializer):
    dataset = reference(Dataset.visible(), source="venue.dataset")
    venue_id = serializers.CharField(source="venue.key")
    scheme = serializers.CharField(default=DEFAULT_SCHEME)
    link = serializers.URLField(read_only=True)

    class Meta:
        model = OwnerLink
        fields = ["id", "dataset", "venue_id", "scheme", "link", "created_at"]

    def create(self, validated_data: dict[str, Any]) -> OwnerLink:
        given = validated_data["venue"]
        venue = given["dataset"].current_venues().filter(key=given["key"]).first()
        if venue is None:
            raise serializers.ValidationError({"venue_id": ["The dataset has no such venue."]})
        return create_owner_link(venue, scheme=validated_data["scheme"])


class OwnerLinkFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("venue__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter("venue__key")


class OwnerLinkViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[OwnerLink]
):
    """Read-only links to one venue's page, for its owner. Deleting one revokes it."""

    queryset = OwnerLink.visible()
    serializer_class = OwnerLinkSerializer
    filterset_class = OwnerLinkFilter

    def perform_destroy(self, instance: OwnerLink) -> None:
        revoke_owner_link(instance)

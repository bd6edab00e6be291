"""Owners' links, their addresses, and the digests that go to those."""

from typing import Any

import django_filters as filters
from django.db import transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.file_options import TableFileSerializer
from annotation.api.common.streaming import Export
from annotation.api.common.strict import Strict, StrictSerializer, reference, validated
from annotation.models import Dataset, Digest, OwnerLink, Venue
from annotation.services.errors import ConflictError
from annotation.services.owners import links
from annotation.services.owners.digests import retry_digests
from annotation.services.owners.letters import preview_digest
from modeling.schemes import DEFAULT_SCHEME

COUNT = inline_serializer("Count", {"count": serializers.IntegerField()})


def venue_of(dataset: Dataset, key: str) -> Venue:
    if (venue := dataset.current_venues().filter(key=key).first()) is None:
        raise serializers.ValidationError({"venue_id": ["The dataset has no such venue."]})
    return venue


class OfDatasetSerializer(Strict):
    dataset = reference(Dataset.visible())


class _UsuallyTrue(serializers.BooleanField):
    default_empty_html = serializers.empty  # a form that leaves it out has not said no


class OwnerLinkSerializer(StrictSerializer):
    dataset = reference(Dataset.visible(), source="venue.dataset")
    venue_id = serializers.CharField(source="venue.key")
    scheme = serializers.CharField(default=DEFAULT_SCHEME)
    link = serializers.URLField(read_only=True)
    can_reply = _UsuallyTrue(required=False, help_text="To mark and answer. Default: true.")
    email = serializers.EmailField(
        source="recipient.email",
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="Where its digests go.",
    )
    unsubscribed_at = serializers.DateTimeField(
        source="recipient.unsubscribed_at", read_only=True, allow_null=True
    )

    class Meta:
        model = OwnerLink
        fields = [
            *("id", "dataset", "venue_id", "scheme", "link", "created_at"),
            *("can_reply", "email", "unsubscribed_at"),
        ]

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> OwnerLink:
        venue = venue_of(**validated_data.pop("venue"))
        link = links.create_owner_link(venue, scheme=validated_data.pop("scheme"))
        return self.update(link, validated_data)

    @transaction.atomic
    def update(self, instance: OwnerLink, validated_data: dict[str, Any]) -> OwnerLink:
        if validated_data.keys() - {"can_reply", "recipient"}:
            raise serializers.ValidationError("Only can_reply and email can be changed.")
        own = OwnerLink.visible().filter(pk=instance.pk)
        if "recipient" in validated_data:
            links.set_link_address(instance, validated_data["recipient"]["email"] or "")
        if "can_reply" in validated_data:
            links.allow_replies(own, validated_data["can_reply"])
        return own.get()


class AddressFileSerializer(TableFileSerializer):
    dataset = reference(Dataset.visible(), write_only=True)
    venue_count = serializers.IntegerField(read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)


class LetterSerializer(serializers.Serializer[Any]):
    brings_something = serializers.BooleanField(help_text="If not, no email would be sent.")
    subject = serializers.CharField()
    text = serializers.CharField()
    html = serializers.CharField()


class OwnerLinkFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("venue__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter("venue__key")


class OwnerLinkViewSet(viewsets.ModelViewSet[OwnerLink]):
    """Links to one venue's page, for its owner. Deleting one revokes it."""

    queryset = OwnerLink.visible()
    serializer_class = OwnerLinkSerializer
    filterset_class = OwnerLinkFilter
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def perform_destroy(self, instance: OwnerLink) -> None:
        links.revoke_owner_link(instance)

    @extend_schema(request=OfDatasetSerializer, responses=COUNT)
    @action(["post"], detail=False)
    def all(self, request: Request) -> Response:
        """Make a link for each of the dataset's venues that has none."""
        given = validated(OfDatasetSerializer(data=request.data))
        return Response({"count": links.create_missing_links(**given)})

    @extend_schema(request=OfDatasetSerializer, responses=COUNT)
    @action(["post"], detail=False)
    def allow(self, request: Request) -> Response:
        """Let all of the dataset's links mark and answer."""
        given = validated(OfDatasetSerializer(data=request.data))
        return Response({"count": links.allow_replies(links.links_of(**given))})

    @extend_schema(request=AddressFileSerializer, responses=AddressFileSerializer)
    @action(["post"], detail=False)
    def addresses(self, request: Request) -> Response:
        """Upload `venue_id, email`. It replaces the addresses of the venues that it gives any."""
        upload = AddressFileSerializer(data=request.data)
        dataset = validated(upload)["dataset"]
        count, notes = links.import_addresses(dataset, upload.upload()[1], upload.options())
        return Response({"venue_count": count, "notes": notes})

    @extend_schema(responses=LetterSerializer)
    @action(detail=True)
    def digest(self, request: Request, pk: str) -> Response:
        """A preview, from the venue's latest reviews. Nothing is sent."""
        if (letter := preview_digest(self.get_object())) is None:
            raise ConflictError("The venue's reviews have not been read yet.")
        return Response(LetterSerializer(letter).data)


class LinkRowSerializer(serializers.Serializer[OwnerLink]):
    venue_id = serializers.CharField(source="venue.key")
    venue_name = serializers.CharField(source="venue.name")
    link = serializers.URLField(source="url")
    email = serializers.EmailField(source="recipient.email", allow_null=True)
    can_reply = serializers.BooleanField()
    unsubscribed_at = serializers.DateTimeField(source="recipient.unsubscribed_at", allow_null=True)
    invented = serializers.BooleanField(source="venue.dataset.invented")


class LinkExport(Export):
    """All of a dataset's links. With addresses filled in, it can be uploaded again."""

    queryset = OwnerLink.objects.order_by("venue__name", "pk")
    serializer_class = LinkRowSerializer
    file_name = "dataset-{id}-links"

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        dataset = generics.get_object_or_404(Dataset.visible(), pk=self.kwargs["id"])
        before, _, after = OwnerLink(token="TOKEN").link.rpartition("TOKEN")
        url = Concat(Value(before), "token", Value(after))
        return queryset.filter(venue__dataset=dataset).annotate(url=url)


class DigestSerializer(serializers.ModelSerializer[Digest]):
    dataset = serializers.IntegerField(source="recipient.dataset_id")
    venue_id = serializers.CharField(source="link.venue.key")
    email = serializers.EmailField(source="recipient.email")
    import_id = serializers.IntegerField(source="up_to", help_text="The last that it is about.")

    class Meta:
        model = Digest
        fields = [
            *("id", "dataset", "venue_id", "link", "email", "import_id"),
            *("status", "message", "created_at", "sent_at"),
        ]


class DigestFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter("recipient__dataset", queryset=Dataset.visible())
    venue_id = filters.CharFilter("link__venue__key")
    status = filters.ChoiceFilter(choices=Digest.Status.choices)


class DigestViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Digest]):
    """What became of each email, newest first."""

    queryset = Digest.visible()
    serializer_class = DigestSerializer
    filterset_class = DigestFilter

    @extend_schema(request=OfDatasetSerializer, responses=COUNT)
    @action(["post"], detail=False)
    def retry(self, request: Request) -> Response:
        """Queue the dataset's failed digests again. None that may have arrived is among them."""
        given = validated(OfDatasetSerializer(data=request.data))
        return Response({"count": retry_digests(**given)})

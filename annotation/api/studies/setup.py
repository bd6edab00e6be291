"""A study's links, practice pairs and attention checks."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.strict import StrictSerializer, reference, validated
from annotation.models.studies import Check, Invitation, Study
from annotation.services.studies.invitations import invite, revoke_invitation, set_cap
from annotation.services.studies.studies import add_check, remove_check


class InvitationSerializer(StrictSerializer):
    study = reference(Study.visible())
    link = serializers.URLField(read_only=True)

    class Meta:
        model = Invitation
        read_only_fields = ["joined_count", "revoked", "created_at"]
        fields = ["id", "study", "name", "personal", "cap", "link", *read_only_fields, "crowd"]

    def create(self, validated_data: dict[str, Any]) -> Invitation:
        given: dict[str, Any] = {"name": "", "personal": False} | validated_data
        return invite(names=[given.pop("name")], **given)[0]


class CapSerializer(StrictSerializer):
    class Meta:
        model = Invitation
        fields = ["cap"]


class InvitationViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Invitation]
):
    """Open, crowd and personal links. Deleting one revokes it."""

    queryset = Invitation.objects.filter(study__published=True, study__simulated=False)
    serializer_class = InvitationSerializer
    filterset_fields = ["study", "personal", "revoked"]

    @extend_schema(request=CapSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        invitation = self.get_object()
        given = validated(CapSerializer(data=request.data, partial=True))
        set_cap(invitation, given.get("cap", invitation.cap))
        return Response(self.get_serializer(invitation).data)

    def perform_destroy(self, instance: Invitation) -> None:
        revoke_invitation(instance)


class CheckSerializer(StrictSerializer):
    study = reference(Study.visible())
    venue_name = serializers.CharField(
        source="heading", max_length=200, required=False, allow_blank=True
    )

    class Meta:
        model = Check
        fields = [
            *("id", "study", "kind", "venue_name", "category", "expected", "other", "feedback"),
            "context",
        ]

    def create(self, validated_data: dict[str, Any]) -> Check:
        return add_check(**validated_data)


class CheckViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Check]
):
    """Practice pairs and attention checks. Only a draft's can change."""

    queryset = Check.objects.filter(study__published=True)
    serializer_class = CheckSerializer
    filterset_fields = ["study", "kind"]

    def perform_destroy(self, instance: Check) -> None:
        remove_check(instance)

"""Lists and exports in which people go by their numbers alone, as they always do for viewers."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotation.roles import is_admin

PSEUDONYMOUS = extend_schema(
    parameters=[
        OpenApiParameter(
            "pseudonymous",
            bool,
            description="Leave out the columns that could name a person. Viewers never get them.",
        )
    ]
)


def wants_pseudonyms(request: Request) -> bool:
    # A value that is not understood is refused, as ignoring it would leak names.
    given = request.query_params.get("pseudonymous", False)
    try:
        return bool(serializers.BooleanField().run_validation(given)) or not is_admin(request)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({"pseudonymous": error.detail}) from None


class RedactingSerializer(serializers.Serializer[Any]):
    identifying: tuple[str, ...] = ()
    admin_only: tuple[str, ...] = ()  # links and codes that grant something

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        if getattr(self.context.get("view"), "swagger_fake_view", False):
            return fields  # the schema is the same for everyone
        request = self.context["request"]
        hidden = () if is_admin(request) else self.admin_only
        if self.identifying and wants_pseudonyms(request):
            hidden += self.identifying
        return {name: field for name, field in fields.items() if name not in hidden}

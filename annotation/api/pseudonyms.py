"""Lists and exports in which people go by their numbers alone."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request

PSEUDONYMOUS = extend_schema(
    parameters=[
        OpenApiParameter(
            "pseudonymous", bool, description="Leave out the columns that could name a person."
        )
    ]
)


def wants_pseudonyms(request: Request) -> bool:
    # A value that is not understood is refused, as ignoring it would leak names.
    given = request.query_params.get("pseudonymous", False)
    try:
        return bool(serializers.BooleanField().run_validation(given))
    except serializers.ValidationError as error:
        raise serializers.ValidationError({"pseudonymous": error.detail}) from None


class Pseudonymous(serializers.Serializer[Any]):
    identifying: tuple[str, ...] = ()

    def get_fields(self) -> dict[str, Any]:
        request = self.context.get("request")
        hidden = self.identifying if request and wants_pseudonyms(request) else ()
        return {name: field for name, field in super().get_fields().items() if name not in hidden}

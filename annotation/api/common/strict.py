"""Requests that are not exactly right are refused, and never half understood."""

from typing import IO, Any

import msgspec
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser


class StrictJSONParser(JSONParser):
    """Python's own parser lets lone surrogates through, which no database can store."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return msgspec.json.decode(stream.read().decode(parser_context["encoding"]))
        except (ValueError, LookupError, RecursionError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None


class Strict(serializers.Serializer[Any]):
    """Refuses unknown fields. Ignoring a misspelt setting would quietly use the default."""

    def validate(self, attrs: Any) -> Any:
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return attrs


class StrictSerializer(Strict, serializers.ModelSerializer[Any]):
    pass


def reference(queryset: QuerySet[Any], **options: Any) -> serializers.PrimaryKeyRelatedField[Any]:
    """Another object's id. Without the integer field, 1.5 would quietly mean 1."""
    ids = serializers.IntegerField()
    return serializers.PrimaryKeyRelatedField(queryset=queryset, pk_field=ids, **options)


def take(data: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Remove and return those of the named settings that were given."""
    return {name: data.pop(name) for name in names if name in data}


def validated(serializer: serializers.Serializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)

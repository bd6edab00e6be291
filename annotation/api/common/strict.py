from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers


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

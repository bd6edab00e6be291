from typing import Any

from rest_framework import serializers


class StrictSerializer(serializers.ModelSerializer[Any]):
    """Refuses unknown fields. Ignoring a misspelt setting would quietly use the default."""

    def validate(self, attrs: Any) -> Any:
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such field."))
        return attrs

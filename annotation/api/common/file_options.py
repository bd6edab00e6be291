"""The fields that say how to read an uploaded file."""

from typing import IO, Any

from rest_framework import serializers

from annotation.uploaded import joined_upload
from modeling.files.options import DATE_ORDERS, MAX_LABEL_LENGTH, RATING_SCALES, ReadOptions


class ReadOptionsSerializer(serializers.Serializer[Any]):
    columns = serializers.JSONField(
        write_only=True,
        required=False,
        help_text='Field to column, such as {"text": "Comment"}. A blank column means none.',
    )
    encoding = serializers.CharField(
        write_only=True, required=False, allow_blank=True, help_text="Default: detected."
    )

    def validate_columns(self, columns: Any) -> dict[str, str]:
        if not isinstance(columns, dict) or not all(
            isinstance(name, str | None) for name in columns.values()
        ):
            raise serializers.ValidationError('Give an object such as {"text": "Comment"}.')
        return {field: name or "" for field, name in columns.items()}


def take_options(given: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        given.pop("columns", {}),
        encoding=given.pop("encoding", ""),
        date_order=given.pop("date_order", ""),
        venue=given.pop("venue_name", ""),
        rating_scale=given.pop("rating_scale", 0),
    )


class TableFileSerializer(ReadOptionsSerializer):
    file = serializers.FileField(write_only=True, help_text="Repeat it to send several as one.")

    def upload(self) -> tuple[str, IO[bytes]]:
        return joined_upload(self.initial_data.getlist("file"))

    def options(self) -> ReadOptions:
        return take_options(dict(self.validated_data))


class ReviewFileSerializer(TableFileSerializer):
    date_order = serializers.ChoiceField(
        list(DATE_ORDERS), write_only=True, required=False, help_text="How to read 01/02/2024."
    )
    rating_scale = serializers.ChoiceField(
        RATING_SCALES, write_only=True, required=False, help_text="The best rating. Default: found."
    )
    venue_name = serializers.CharField(
        write_only=True,
        required=False,
        max_length=MAX_LABEL_LENGTH,
        help_text="For reviews that name no venue.",
    )

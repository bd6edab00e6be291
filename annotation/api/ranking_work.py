"""The fields that runs and evaluations share."""

from typing import Any

from rest_framework import serializers

from annotation.api.strict import StrictSerializer, reference
from annotation.models import Dataset
from modeling.words import stop_words_from


def take(data: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Remove and return those of the named settings that were given."""
    return {name: data.pop(name) for name in names if name in data}


class RankingWorkSerializer(StrictSerializer):
    dataset = reference(Dataset.visible())
    schemes = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Names from `schemes/`."
    )
    stop_words = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Default: an English list."
    )
    status = serializers.CharField(
        source="job.status",
        read_only=True,
        help_text="queued, running, finished, failed, cancelled",
    )
    progress = serializers.FloatField(source="job.progress", read_only=True)
    message = serializers.CharField(source="job.message", read_only=True)

    def validate_stop_words(self, entries: list[str]) -> frozenset[str]:
        return stop_words_from(entries)

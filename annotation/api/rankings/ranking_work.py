"""The fields that runs and evaluations share."""

from rest_framework import serializers

from annotation.api.common.strict import reference
from annotation.api.operations.jobs import JobSerializer
from annotation.models import Dataset
from modeling.text.words import word_list


class RankingWorkSerializer(JobSerializer):
    dataset = reference(Dataset.visible())
    schemes = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Names from `schemes/`."
    )
    stop_words = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Default: an English list."
    )

    def validate_stop_words(self, entries: list[str]) -> frozenset[str]:
        return word_list(entries)

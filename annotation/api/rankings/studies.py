"""What a study of rankings adds to the studies' routes."""

from typing import Any

import django_filters as filters
from rest_framework import serializers

from annotation.api.common.strict import reference, take
from annotation.api.studies import studies
from annotation.models import Run, Study, StudySource
from annotation.services.rankings.pairing import create_study
from modeling.common.settings import PairSettings


class _SourceSerializer(serializers.ModelSerializer[StudySource]):
    run = reference(Run.visible())

    class Meta:
        model = StudySource
        read_only_fields = ["mean_spearman"]
        fields = ["run", *StudySource.SETTINGS, *read_only_fields]


class StudySerializer(studies.StudySerializer):
    def get_fields(self) -> dict[str, Any]:
        of_source = _SourceSerializer().get_fields()
        for name, field in of_source.items():
            field.source = f"source.{name}"
        return super().get_fields() | of_source

    def create(self, validated_data: dict[str, Any]) -> Study:
        source = validated_data.pop("source")
        settings = PairSettings(**take(source, StudySource.SETTINGS))
        return create_study(settings=settings, **source, **validated_data)


class StudyFilter(studies.StudyFilter):
    run = filters.ModelChoiceFilter("source__run", queryset=Run.visible())


class StudyViewSet(studies.StudyViewSet):
    __doc__ = studies.StudyViewSet.__doc__
    serializer_class = StudySerializer
    filterset_class = StudyFilter

"""What a study of rankings adds to the studies' routes."""

from collections.abc import Collection
from typing import Any

import django_filters as filters
from rest_framework import serializers

from annotation.api.common.strict import reference, take
from annotation.api.studies import studies
from annotation.models import ItemRun, Run, Study, StudySource
from annotation.services.rankings.pairing import create_study
from modeling.common.settings import PairSettings


class _SourceSerializer(serializers.ModelSerializer[StudySource]):
    run = reference(Run.visible(), required=False, allow_null=True)
    item_run = reference(ItemRun.visible(), required=False, allow_null=True)

    class Meta:
        model = StudySource
        read_only_fields = ["mean_spearman"]
        fields = ["run", *StudySource.SETTINGS, *read_only_fields, "item_run", "pairing"]


class StudySerializer(studies.StudySerializer):
    def get_fields(self) -> dict[str, Any]:
        of_source = _SourceSerializer().get_fields()
        for name, field in of_source.items():
            field.source, field.allow_null = f"source.{name}", True  # as in a study of a file
        return super().get_fields() | of_source

    def create(self, validated_data: dict[str, Any]) -> Study:
        given = validated_data.pop("source", {})
        source = {name: value for name, value in given.items() if value is not None}
        ranked = take(source, ("run", "item_run"))
        if len(ranked) + ("file" in validated_data) != 1:
            raise serializers.ValidationError({"run": "Give one of `run`, `item_run` and `file`."})
        if not ranked:
            _refuse(source, "A study of a file has no such setting.")
            return super().create(validated_data)
        of_file = take(validated_data, studies.FILE_FIELDS)
        _refuse([name for name in of_file if of_file[name]], "Only a study of a file has it.")
        if "schemes" not in validated_data:
            _refuse(["schemes"], "This field is required.")
        settings = PairSettings(**take(source, StudySource.SETTINGS))
        [run] = ranked.values()
        return create_study(run, settings=settings, **source, **validated_data)


def _refuse(names: Collection[str], why: str) -> None:
    if names:
        raise serializers.ValidationError({name: [why] for name in names})


class StudyFilter(studies.StudyFilter):
    run = filters.ModelChoiceFilter("source__run", queryset=Run.visible())
    item_run = filters.ModelChoiceFilter("source__item_run", queryset=ItemRun.visible())


class StudyViewSet(studies.StudyViewSet):
    __doc__ = studies.StudyViewSet.__doc__
    serializer_class = StudySerializer
    filterset_class = StudyFilter

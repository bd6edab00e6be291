"""Who took part in a study and how, and the study's log."""

from collections.abc import Iterator
from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from rest_framework import generics, serializers, viewsets

from annotation.api.common.streaming import Export
from annotation.api.studies.redaction import PSEUDONYMOUS, RedactingSerializer
from annotation.models.studies import Annotator, Study, StudyEvent
from annotation.roles import is_admin
from annotation.services.studies.people import with_conduct
from modeling.files.writing import Row


class PersonSerializer(RedactingSerializer):
    identifying = (
        *("annotator_name", "participant_id", "platform_study_id", "session_id", "invitation"),
        *("joined_at", "finished_at", "ended_at", "last_active_at"),
    )

    annotator = serializers.IntegerField(source="number")
    annotator_name = serializers.CharField(source="name")
    participant_id = serializers.CharField(help_text="PROLIFIC_PID")
    platform_study_id = serializers.CharField(help_text="STUDY_ID")
    session_id = serializers.CharField(help_text="SESSION_ID")
    invitation = serializers.CharField()
    consented = serializers.BooleanField()
    joined_at = serializers.DateTimeField(source="created_at")
    finished = serializers.BooleanField(help_text="Their outcome is `completed`.")
    finished_at = serializers.DateTimeField(allow_null=True)
    votes = serializers.IntegerField(source="vote_count")
    mean_seconds = serializers.FloatField(source="conduct.mean_seconds", allow_null=True)
    rushed_votes = serializers.IntegerField(source="conduct.rushed_votes")
    checks = serializers.IntegerField(source="conduct.checks")
    failed_checks = serializers.IntegerField(source="conduct.failed_checks")
    flags = serializers.CharField(
        source="conduct.flag_names", help_text="Any of rushing, one_side, undecided, checks."
    )
    excluded = serializers.BooleanField()
    simulated = serializers.BooleanField(source="study.simulated")
    outcome = serializers.ChoiceField(Annotator.Outcome.values, allow_blank=True)
    ending = serializers.ChoiceField(Annotator.Ending.values, allow_blank=True)
    ended_at = serializers.DateTimeField(allow_null=True)
    last_active_at = serializers.DateTimeField(allow_null=True)
    votes_asked = serializers.IntegerField(source="study.votes_asked", allow_null=True)


class PersonFilter(filters.FilterSet):
    finished = filters.BooleanFilter(method="completed")
    excluded = filters.BooleanFilter()
    outcome = filters.ChoiceFilter(choices=Annotator.Outcome.choices)

    def completed(
        self, people: QuerySet[Annotator], name: str, wanted: bool
    ) -> QuerySet[Annotator]:
        return (people.filter if wanted else people.exclude)(outcome=Annotator.Outcome.COMPLETED)


class _People(generics.GenericAPIView[Annotator]):
    queryset = Annotator.objects.none()  # for the schema
    serializer_class = PersonSerializer
    filterset_class = PersonFilter

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        study = generics.get_object_or_404(Study.visible(), pk=self.kwargs["id"])
        return super().filter_queryset(study.annotators.select_related("invitation"))


@PSEUDONYMOUS
class PersonList(_People, generics.ListAPIView[Annotator]):
    """Everyone who started, with their pace and flags."""

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return list(with_conduct(super().paginate_queryset(queryset) or []))


@PSEUDONYMOUS
class PersonExport(_People, Export):
    """Everyone who started. `finished=true` gives those who completed the study."""

    file_name = "study-{id}-people"

    def rows(self, fields: list[Any]) -> Iterator[Row]:
        people, serializer = self.filter_queryset(self.get_queryset()), self.get_serializer()
        rows = map(serializer.to_representation, with_conduct(people.iterator()))
        return ([*row.values()] for row in rows)


class EventSerializer(serializers.ModelSerializer[StudyEvent]):
    annotator = serializers.IntegerField(source="annotator.number", allow_null=True)

    class Meta:
        model = StudyEvent
        fields = ["id", "study", "action", "annotator", "note", "by", "created_at"]

    def to_representation(self, instance: StudyEvent) -> dict[str, Any]:
        shown = super().to_representation(instance)
        # A note on an exclusion is free text, which may name the person.
        private = instance.annotator_id and not is_admin(self.context["request"])
        return shown | {"note": ""} if private else shown


class EventViewSet(viewsets.ReadOnlyModelViewSet[StudyEvent]):
    """Each study's log: its status, changes of wording, and exclusions."""

    queryset = StudyEvent.objects.filter(study__published=True).select_related("annotator")
    serializer_class = EventSerializer
    filterset_fields = ["study", "action"]

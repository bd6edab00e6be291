"""Handled marks, and owners' answers."""

from typing import Any, get_args

import django_filters as filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.streaming import Export
from annotation.api.common.strict import validated
from annotation.api.owners.links import COUNT, OfDatasetSerializer, venue_of
from annotation.models import Dataset, HandledMark, OwnerAnswer, Venue
from annotation.models.owners.follow_up import MOST_NOTE_CHARACTERS
from annotation.services.owners import follow_up
from annotation.services.owners.group import mark_backlog
from modeling.changes.results import Kind
from modeling.common.errors import InputError


def _venue_with(given: dict[str, Any], keys: list[str]) -> Venue:
    venue = venue_of(given["dataset"], given["venue_id"])
    if unknown := set(keys) - follow_up.keys_at(venue, "key", keys):
        raise InputError(f"The venue has no review '{min(unknown)[:60]}'.")
    return venue


class FindingReferenceSerializer(OfDatasetSerializer):
    venue_id = serializers.CharField()
    kind = serializers.ChoiceField(get_args(Kind))
    subject = serializers.CharField(
        default="", allow_blank=True, help_text="The kind of incident, or the aspect."
    )
    review_ids = serializers.ListField(child=serializers.CharField(), allow_empty=False)

    def finding(self) -> tuple[Dataset, str, list[str]]:
        given = validated(self)
        if (known := follow_up.SUBJECTS.get(given["kind"])) and given["subject"] not in known:
            raise serializers.ValidationError({"subject": [f"Give one of {', '.join(known)}."]})
        _venue_with(given, given["review_ids"])
        subject = HandledMark.subject_of(given["kind"], given["subject"])
        return given["dataset"], subject, given["review_ids"]


class MarkingSerializer(FindingReferenceSerializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=MOST_NOTE_CHARACTERS)


class BacklogSerializer(OfDatasetSerializer):
    before = serializers.DateField(
        default=None, allow_null=True, help_text="Without it all are marked, dated or not."
    )
    note = serializers.CharField(default="", allow_blank=True, max_length=MOST_NOTE_CHARACTERS)


class HandledMarkSerializer(serializers.Serializer[HandledMark]):
    dataset = serializers.IntegerField(source="dataset_id")
    review_id = serializers.CharField(source="review_key")
    kind = serializers.SerializerMethodField()
    subject = serializers.SerializerMethodField()
    note = serializers.CharField()
    by = serializers.CharField(help_text="owner or analyst")
    marked_at = serializers.DateTimeField()

    def get_kind(self, mark: HandledMark) -> str:
        return mark.subject.partition(":")[0]

    def get_subject(self, mark: HandledMark) -> str:
        return mark.subject.partition(":")[2]


class _OfReviewsFilter(filters.FilterSet):
    dataset = filters.ModelChoiceFilter(queryset=Dataset.visible())
    review_id = filters.CharFilter("review_key")


class HandledMarkViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[HandledMark]):
    """One row for each review of a finding that was marked handled."""

    queryset = HandledMark.standing().filter(dataset__published=True).order_by("pk")
    serializer_class = HandledMarkSerializer
    filterset_class = _OfReviewsFilter

    @extend_schema(request=MarkingSerializer, responses={204: None})
    def create(self, request: Request) -> Response:
        """Mark a finding handled. It opens again if it gains a review that is not listed here."""
        asked, account = MarkingSerializer(data=request.data), request.user.get_username()
        finding = asked.finding()
        follow_up.mark_handled(*finding, note=asked.validated_data["note"], account=account)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=BacklogSerializer, responses=COUNT)
    @action(["post"], detail=False)
    def backlog(self, request: Request) -> Response:
        """Mark handled a dataset's open incidents that are dated before a day."""
        given = validated(BacklogSerializer(data=request.data))
        return Response({"count": mark_backlog(account=request.user.get_username(), **given)})

    @extend_schema(request=FindingReferenceSerializer, responses={204: None})
    @action(["post"], detail=False)
    def reopen(self, request: Request) -> Response:
        """Take a finding's marks off."""
        follow_up.reopen(*FindingReferenceSerializer(data=request.data).finding())
        return Response(status=status.HTTP_204_NO_CONTENT)


class AnsweringSerializer(OfDatasetSerializer):
    venue_id = serializers.CharField()
    review_id = serializers.CharField()
    answer = serializers.ChoiceField(OwnerAnswer.Answer.choices, allow_blank=True)


class GradeSerializer(serializers.Serializer[OwnerAnswer]):
    review_id = serializers.CharField(source="review_key")
    grade = serializers.IntegerField(help_text="1 for news, and 0 for what the owner knew.")
    venue_id = serializers.CharField(
        source="venue.key", allow_null=True, help_text="When it was answered."
    )
    answer = serializers.CharField(help_text="news or knew")
    answered_at = serializers.DateTimeField()
    invented = serializers.BooleanField(source="dataset.invented")


class _Grades(generics.GenericAPIView[OwnerAnswer]):
    queryset = follow_up.graded_answers().select_related("venue", "dataset")
    serializer_class = GradeSerializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        dataset = generics.get_object_or_404(Dataset.visible(), pk=self.kwargs["id"])
        return queryset.filter(dataset=dataset)


class GradeList(_Grades, generics.ListAPIView[OwnerAnswer]):
    """Owners' answers to whether a review was news to them."""


class GradeExport(_Grades, Export):
    """Owners' answers, as a grades file for an evaluation."""

    file_name = "dataset-{id}-grades"


class OwnerAnswerViewSet(viewsets.GenericViewSet[OwnerAnswer]):
    serializer_class = AnsweringSerializer

    @extend_schema(request=AnsweringSerializer, responses={204: None})
    def create(self, request: Request) -> Response:
        """Record what an owner answered elsewhere. A blank answer takes it back."""
        given = validated(AnsweringSerializer(data=request.data))
        venue = _venue_with(given, [given["review_id"]])
        follow_up.set_answer(venue, given["review_id"], given["answer"])
        return Response(status=status.HTTP_204_NO_CONTENT)

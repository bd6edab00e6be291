"""Annotators, and voting on their behalf from a script or another front end."""

from dataclasses import replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.common.strict import reference, validated
from annotation.models.studies import Annotator, Study, Vote
from annotation.services.studies.people import set_excluded
from annotation.services.studies.voting import cast_vote, join_study, next_screen, undo_vote
from annotation.services.studies.voting.screens import Screen, State


class AnnotatorSerializer(serializers.ModelSerializer[Annotator]):
    study = reference(Study.visible())
    personal_link = serializers.URLField(read_only=True, allow_null=True)
    simulated = serializers.BooleanField(source="study.simulated", read_only=True)
    finished_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = Annotator
        read_only_fields = [
            *("number", "vote_count", "created_at", "finished_at", "participant_id", "excluded"),
            *("outcome", "ending"),
        ]
        fields = ["id", "study", "name", "personal_link", "simulated", *read_only_fields]
        validators: list[Any] = []

    def create(self, validated_data: dict[str, Any]) -> Annotator:
        return join_study(validated_data["study"], name=validated_data.get("name", ""))


class BallotSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    ticket = serializers.CharField(help_text="Sent back, it proves which pair was answered.")
    practice = serializers.BooleanField()
    venue_name = serializers.CharField(source="heading", help_text="Empty in a study of a file.")
    category = serializers.CharField()
    first = serializers.CharField()
    second = serializers.CharField()
    reason = serializers.CharField(help_text="Of a vote on it that was undone.")
    comment = serializers.CharField(help_text="Of a vote on it that was undone.")
    context = serializers.CharField(help_text="A prompt, or quotes.")  # type: ignore[assignment]


class FeedbackSerializer(serializers.Serializer[Any]):
    passed = serializers.BooleanField()
    expected = serializers.CharField(help_text="first or second")
    text = serializers.CharField()


class ProgressSerializer(serializers.Serializer[Any]):
    """Both counts include practice pairs and attention checks, so as not to give checks away."""

    state = serializers.ChoiceField([state.value for state in State if state != State.FEEDBACK])
    vote_count = serializers.IntegerField(source="voter.answer_count")
    pair_count = serializers.IntegerField(source="voter.total")
    invented = serializers.BooleanField(source="voter.invented")
    question = serializers.CharField(source="voter.question")
    ballot = BallotSerializer(allow_null=True, help_text="Null unless the state is `ballot`.")
    feedback = FeedbackSerializer(allow_null=True, help_text="On the practice just answered.")
    outcome = serializers.CharField(
        source="voter.outcome", help_text="Empty until they have ended."
    )
    questions = serializers.ListField(child=serializers.CharField(), source="voter.questions")
    noun = serializers.CharField(source="voter.noun", help_text="As in “First answer”.")
    markdown = serializers.BooleanField(source="voter.markdown", help_text="How to show the texts.")


class PositionSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class AnswerSerializer(PositionSerializer):
    answer = serializers.ChoiceField(Vote.Answer.choices, required=False)
    answers = serializers.ListField(
        child=serializers.ChoiceField(Vote.Answer.choices),
        min_length=1,
        required=False,
        help_text="In place of `answer`: one for each of the study's questions.",
    )
    ticket = serializers.CharField(required=False, max_length=32)
    seconds = serializers.FloatField(required=False, min_value=0)
    reason = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    comment = serializers.CharField(required=False, allow_blank=True, max_length=Vote.MOST_COMMENT)

    def validate(self, attrs: Any) -> Any:
        if ("answer" in attrs) == ("answers" in attrs):
            raise serializers.ValidationError({"answer": "Give either `answer` or `answers`."})
        if "answers" in attrs:
            attrs["answer"], *attrs["more_answers"] = attrs.pop("answers")
        return attrs


class NoteSerializer(serializers.Serializer[Any]):
    note = serializers.CharField(required=False, allow_blank=True, max_length=500)


def _progress(screen: Screen) -> Response:
    if screen.feedback:
        screen = replace(next_screen(screen.voter), feedback=screen.feedback)
    return Response(ProgressSerializer(screen).data)


class AnnotatorViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet[Annotator]):
    """The people in a study. One can be added while it is open."""

    queryset = Annotator.objects.filter(study__published=True).select_related("study")
    serializer_class = AnnotatorSerializer
    filterset_fields = ["study", "excluded", "outcome"]

    def _voter(self) -> Annotator:
        """`get_object` would take longer than the vote, with its filters and the whole study."""
        people = self.queryset.select_related(None).only("token", "study")
        return get_object_or_404(people, pk=self.kwargs["pk"])

    @extend_schema(responses=ProgressSerializer)
    @action(detail=True)
    def ballot(self, request: Request, pk: str) -> Response:
        """Their next pair, as blind as on the voting page."""
        return _progress(next_screen(self._voter()))

    @extend_schema(request=AnswerSerializer, responses=ProgressSerializer)
    @action(detail=True, methods=["post"])
    def vote(self, request: Request, pk: str) -> Response:
        """Answer the pair at `position`, and get the next. A repeat stores nothing more."""
        annotator = self._voter()
        return _progress(cast_vote(annotator, **validated(AnswerSerializer(data=request.data))))

    @extend_schema(request=PositionSerializer, responses=ProgressSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back their latest vote, the one at `position`."""
        annotator = self._voter()
        return _progress(undo_vote(annotator, **validated(PositionSerializer(data=request.data))))

    def _set_excluded(self, excluded: bool) -> Response:
        annotator, note = self.get_object(), validated(NoteSerializer(data=self.request.data))
        set_excluded(annotator, excluded, by=self.request.user.get_username(), **note)
        return Response(self.get_serializer(annotator).data)

    @extend_schema(request=NoteSerializer)
    @action(detail=True, methods=["post"])
    def exclude(self, request: Request, pk: str) -> Response:
        """Leave their votes out of the results. None is deleted."""
        return self._set_excluded(True)

    @extend_schema(request=NoteSerializer)
    @action(detail=True, methods=["post"])
    def reinstate(self, request: Request, pk: str) -> Response:
        """Count their votes again."""
        return self._set_excluded(False)

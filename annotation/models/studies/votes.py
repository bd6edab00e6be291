from collections.abc import Iterable
from typing import Any

from django.db import models
from django.db.models import Case, F, Func, When, Window
from django.db.models.functions import RowNumber, Substr
from django.db.models.lookups import Exact

from annotation.models.studies.pairs import Pair
from annotation.models.studies.studies import Study, StudyEvent
from modeling.common.settings import UNDECIDED


class Vote(models.Model):
    class Answer(models.TextChoices):
        FIRST = "first"
        SECOND = "second"
        UNDECIDED = "undecided"

    MOST_COMMENT = 1000  # characters

    study = models.ForeignKey(Study, models.CASCADE, related_name="votes")
    annotator = models.ForeignKey("Annotator", models.CASCADE, related_name="votes", db_index=False)
    pair = models.ForeignKey("Pair", models.CASCADE, related_name="votes")
    position = models.PositiveIntegerField()  # among all that the annotator was shown, from 1
    a_first = models.BooleanField()  # as it was shown
    answer = models.CharField(max_length=10, choices=Answer)  # to the first question
    # To each further question, the first letter of its answer: "fu" is first, then undecided.
    more_answers = models.CharField(max_length=Study.MOST_QUESTIONS - 1, blank=True, db_default="")
    seconds = models.FloatField(null=True)
    rushed = models.BooleanField(default=False)  # too quick to have read the pair
    reason = models.TextField(blank=True)
    comment = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["annotator_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["annotator", "pair"], name="one_vote_a_pair"),
            models.UniqueConstraint(fields=["annotator", "position"], name="one_vote_a_position"),
        ]

    def __str__(self) -> str:
        return self.answer

    @classmethod
    def surplus(cls, studies: "Iterable[Study]") -> "models.QuerySet[Vote, Any]":
        """The ids of votes that are kept but not counted, as earlier ones fill their pair.

        That happens only when someone is reinstated after others have voted in their place.
        """
        reinstated = Study.objects.filter(
            pk__in=[study.pk for study in studies if study.votes_per_pair],
            events__action=StudyEvent.Action.REINSTATED,
        )
        overfull = Pair.objects.filter(
            study__in=set(reinstated.values_list("pk", flat=True)),
            taken__gt=F("study__votes_per_pair"),
        )
        votes = cls.objects.filter(pair__in=overfull, annotator__excluded=False).order_by()
        place = Window(RowNumber(), partition_by="pair", order_by="pk")
        past = votes.annotate(beyond=place - F("study__votes_per_pair")).filter(beyond__gt=0)
        return past.values_list("pk", flat=True)

    @classmethod
    def unblinded(cls, study: Study) -> "models.QuerySet[Vote]":
        """A study's votes with the schemes shown `left` and `right`, and the one of `choice`.

        The further questions' choices are `choice_2` and so on.
        """
        a, b = F("pair__scheme_a"), F("pair__scheme_b")
        left = Case(When(a_first=True, then=a), default=b)
        right = Case(When(a_first=True, then=b), default=a)

        def choice(column: str, place: int) -> Func:
            letter = Substr(column, place, 1)
            sides = When(Exact(letter, "f"), then=left), When(Exact(letter, "s"), then=right)
            return study.scheme_named_by(Case(*sides), otherwise=UNDECIDED)

        further = range(2, len(study.questions) + 1)
        # Unlike a join, this reads an index in the votes' order, and sorts nothing.
        return cls.objects.filter(annotator__in=study.annotators.all()).annotate(
            left=study.scheme_named_by(left),
            right=study.scheme_named_by(right),
            choice=choice("answer", 1),
            **{f"choice_{n}": choice("more_answers", n - 1) for n in further},
        )


class Hold(models.Model):
    """One of a pair's limited votes, kept for the annotator who has it on screen."""

    annotator = models.ForeignKey("Annotator", models.CASCADE, related_name="holds")
    pair = models.ForeignKey("Pair", models.CASCADE, related_name="+")
    until = models.FloatField()  # Unix time

    def __str__(self) -> str:
        return f"Hold {self.pk}"

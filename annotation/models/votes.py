from django.conf import settings
from django.db import models
from django.db.models import Case, F, Q, Value, When
from django.urls import reverse

from annotation.models.fields import new_seed, new_token
from modeling.stats.votes import UNDECIDED


class Annotator(models.Model):
    study = models.ForeignKey("Study", models.CASCADE, related_name="annotators", db_index=False)
    number = models.PositiveIntegerField()  # from 1, in order of joining
    name = models.CharField(max_length=60, blank=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    seed = models.IntegerField(default=new_seed)  # of their order of pairs
    vote_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="unique_annotator")]

    def __str__(self) -> str:
        return f"{self.name} ({self.number})" if self.name else f"Annotator {self.number}"

    @property
    def personal_link(self) -> str | None:
        if self.study.simulated:
            return None
        return settings.SAMR_ADDRESS.link(reverse("resume", args=[self.study.token, self.token]))


class Vote(models.Model):
    class Answer(models.TextChoices):
        FIRST = "first"
        SECOND = "second"
        UNDECIDED = "undecided"

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="votes", db_index=False)
    pair = models.ForeignKey("Pair", models.CASCADE, related_name="votes")
    position = models.PositiveIntegerField()  # in the annotator's order, from 1
    a_first = models.BooleanField()  # as it was shown
    answer = models.CharField(max_length=10, choices=Answer)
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
    def unblinded(cls, study_id: int, schemes: list[str]) -> "models.QuerySet[Vote]":
        """A study's votes with the schemes shown `left` and `right`, and the one of `choice`."""
        a, b = map(Value, schemes)
        return cls.objects.filter(annotator__study=study_id).annotate(
            left=Case(When(a_first=True, then=a), default=b),
            right=Case(When(a_first=True, then=b), default=a),
            choice=Case(
                When(Q(answer=cls.Answer.FIRST), then=F("left")),
                When(Q(answer=cls.Answer.SECOND), then=F("right")),
                default=Value(UNDECIDED),
            ),
        )

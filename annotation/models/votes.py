from django.db import models
from django.db.models import Case, F, Q, Value, When

from annotation.models.studies import Study
from modeling.stats.votes import UNDECIDED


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
    answer = models.CharField(max_length=10, choices=Answer)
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
    def unblinded(cls, study: Study) -> "models.QuerySet[Vote]":
        """A study's votes with the schemes shown `left` and `right`, and the one of `choice`."""
        a, b = study.scheme_named_by("pair__scheme_a"), study.scheme_named_by("pair__scheme_b")
        # Unlike a join, this reads an index in the votes' order, and sorts nothing.
        return cls.objects.filter(annotator__in=study.annotators.all()).annotate(
            left=Case(When(a_first=True, then=a), default=b),
            right=Case(When(a_first=True, then=b), default=a),
            choice=Case(
                When(Q(answer=cls.Answer.FIRST), then=F("left")),
                When(Q(answer=cls.Answer.SECOND), then=F("right")),
                default=Value(UNDECIDED),
            ),
        )


class Hold(models.Model):
    """One of a pair's limited votes, kept for the annotator who has it on screen."""

    annotator = models.ForeignKey("Annotator", models.CASCADE, related_name="holds")
    pair = models.ForeignKey("Pair", models.CASCADE, related_name="+")
    until = models.FloatField()  # Unix time

    def __str__(self) -> str:
        return f"Hold {self.pk}"

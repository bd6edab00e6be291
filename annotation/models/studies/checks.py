from django.db import models

from annotation.models.studies.votes import Vote


class Check(models.Model):
    """A pair with a known answer, written by the organiser. Its answers are not votes."""

    class Kind(models.TextChoices):
        PRACTICE = "practice", "Practice pair"
        ATTENTION = "attention", "Attention check"

    study = models.ForeignKey("Study", models.CASCADE, related_name="checks")
    kind = models.CharField(max_length=10, choices=Kind)
    heading = models.CharField(max_length=200, blank=True)
    category = models.CharField(max_length=200, blank=True)
    context = models.TextField(max_length=20_000, blank=True)
    expected = models.TextField("the text to choose", max_length=20_000)
    other = models.TextField("the other text", max_length=20_000)
    feedback = models.TextField(
        max_length=2000, blank=True, help_text="Shown after the answer to a practice pair."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display()


class CheckAnswer(models.Model):
    annotator = models.ForeignKey(
        "Annotator", models.CASCADE, related_name="check_answers", db_index=False
    )
    asked = models.ForeignKey(Check, models.CASCADE, related_name="answers")
    position = models.PositiveIntegerField()
    answer = models.CharField(max_length=10, choices=Vote.Answer)
    passed = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotator", "position"], name="one_answer_a_position")
        ]

    def __str__(self) -> str:
        return self.answer

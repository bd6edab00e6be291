import numpy as np
from django.db import models
from numpy.typing import NDArray


class Judge(models.Model):
    """A program's verdicts on a study's pairs. They are no Votes, so never count as people's."""

    FOR_A, FOR_B, UNDECIDED, NO_VERDICT = b"abu."

    study = models.ForeignKey("Study", models.CASCADE, related_name="judges")
    name = models.CharField(max_length=100)
    # For each question a string, with a letter for each pair in the order of their numbers.
    verdicts = models.JSONField(default=list)
    pair_count = models.PositiveIntegerField()  # with a verdict on the first question
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="unique_judge")]

    def __str__(self) -> str:
        return self.name

    def letters(self, question: int) -> NDArray[np.uint8]:
        if question < len(self.verdicts):
            return np.frombuffer(self.verdicts[question].encode(), np.uint8).copy()
        return np.full(self.study.pair_count, self.NO_VERDICT, np.uint8)

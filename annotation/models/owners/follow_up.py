"""What people say about findings and reviews.

Both name a review by its key, which stays the same through edits, merges and runs.
"""

from django.db import models
from django.utils import timezone

MOST_NOTE_CHARACTERS = 500


class HandledMark(models.Model):
    """One review of a finding was dealt with. The finding is handled while all of them are."""

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+", db_index=False)
    review_key = models.TextField()
    subject = models.TextField()  # see `subject_of`
    note = models.CharField(max_length=MOST_NOTE_CHARACTERS, blank=True)
    account = models.CharField(max_length=150, blank=True)  # who marked it; blank for an owner
    marked_at = models.DateTimeField(default=timezone.now)
    # The file whose edit of the review reports more, so that its incident is open again.
    ended_by = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "review_key", "subject"], name="unique_handled_mark"
            )
        ]

    def __str__(self) -> str:
        return f"Handled by {self.account or 'the owner'}"

    @classmethod
    def standing(cls) -> "models.QuerySet[HandledMark]":
        return cls.objects.filter(ended_by=None)

    @property
    def by(self) -> str:
        """All that owners and viewers are told, since an account's name is half its login."""
        return "analyst" if self.account else "owner"

    @staticmethod
    def subject_of(kind: str, subject: str) -> str:
        """From a finding's. A theme's subject is worded anew as reviews arrive."""
        return f"{kind}:{subject}" if kind in ("incident", "aspect") else kind


class OwnerAnswer(models.Model):
    """Whether a review told the venue's owner something new."""

    class Answer(models.TextChoices):
        NEWS = "news", "News to me"
        KNEW = "knew", "Knew it"

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+", db_index=False)
    review_key = models.TextField()
    answer = models.CharField(max_length=4, choices=Answer)
    answered_at = models.DateTimeField(default=timezone.now)
    venue = models.ForeignKey("Venue", models.SET_NULL, null=True, related_name="+")  # at the time

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["dataset", "review_key"], name="unique_owner_answer")
        ]

    def __str__(self) -> str:
        return self.get_answer_display()

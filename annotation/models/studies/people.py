"""The people in a study, and the links that let them in."""

from datetime import UTC, datetime

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from annotation.models.fields import new_seed, new_token
from modeling.stats.conduct import Conduct

_PLACEHOLDERS = "?" + "&".join(
    name + "={{%" + name + "%}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)


class Invitation(models.Model):
    """A link for one person, an open one for many, or one for a crowd platform."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=60, blank=True)
    personal = models.BooleanField(
        default=False, help_text="Whoever opens it, in any browser, is the same annotator."
    )
    crowd = models.BooleanField(
        default=False, help_text="It lets in only people who come with a participant id."
    )
    cap = models.IntegerField(
        "most people",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text="Who may take part by it. Leave it empty for no limit.",
    )
    joined_count = models.PositiveIntegerField(default=0)
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        kind = "Personal" if self.personal else "Crowd" if self.crowd else "Open"
        return self.name or f"{kind} link"

    @property
    def path(self) -> str:
        return reverse("vote", args=[self.token])

    @property
    def link(self) -> str:
        """A crowd link has the placeholders that Prolific fills in."""
        return str(settings.SAMR_ADDRESS.link(self.path)) + (_PLACEHOLDERS if self.crowd else "")


class Annotator(models.Model):
    class Ending(models.TextChoices):
        """Why their voting ended."""

        DONE = "done", "answered every pair"
        NO_PAIRS = "no_pairs", "no pairs were left"
        CLOSED = "closed", "voting closed"
        REMOVED = "removed", "excluded or revoked"
        LEFT = "left", "chose to stop"
        TIMED_OUT = "timed_out", "timed out"

    class Outcome(models.TextChoices):
        """What their work came to, which decides their code."""

        COMPLETED = "completed", "Completed"
        FAILED_CHECKS = "failed_checks", "Failed checks"
        CUT_SHORT = "cut_short", "Cut short"
        NO_VOTES = "no_votes", "No votes"

    study = models.ForeignKey("Study", models.CASCADE, related_name="annotators", db_index=False)
    invitation = models.ForeignKey(Invitation, models.CASCADE, related_name="annotators")
    number = models.PositiveIntegerField()  # from 1, in order of joining
    name = models.CharField(max_length=60, blank=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    seed = models.IntegerField(default=new_seed)  # of their order of pairs and checks
    created_at = models.DateTimeField(auto_now_add=True)
    joined_by_link = models.BooleanField(default=False)  # not added by an admin, so under its cap

    # What a crowd platform sent as PROLIFIC_PID, STUDY_ID and SESSION_ID.
    participant_id = models.CharField(max_length=100, blank=True)
    platform_study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    consented = models.BooleanField(default=False)

    vote_count = models.PositiveIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)  # votes, practice and checks
    next_turn = models.PositiveIntegerField(default=0)  # no earlier pair has room for them
    active_at = models.FloatField(null=True)  # Unix time of their last answer, or wait for a pair
    # By ticket, the reason and comment of a pair that has no vote to keep them.
    remarks = models.JSONField(default=dict)
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    outcome = models.CharField(max_length=15, choices=Outcome, blank=True)
    ended_at = models.DateTimeField(null=True)
    excluded = models.BooleanField(default=False)

    conduct: Conduct  # set by services.people.with_conduct

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="unique_annotator"),
            models.UniqueConstraint(
                fields=["study", "participant_id"],
                condition=~models.Q(participant_id=""),
                name="unique_participant",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.number})" if self.name else f"Annotator {self.number}"

    @property
    def finished(self) -> bool:
        return self.outcome == self.Outcome.COMPLETED

    @property
    def finished_at(self) -> datetime | None:
        return self.ended_at if self.finished else None

    @property
    def last_active_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.active_at, UTC) if self.active_at else None

    @property
    def path(self) -> str:
        """Their own address. It gives away no link that lets anyone else in."""
        return reverse("vote", args=[self.token])

    @property
    def personal_link(self) -> str | None:
        return None if self.study.simulated else str(settings.SAMR_ADDRESS.link(self.path))

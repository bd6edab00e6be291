"""The people in a study, and the links that let them in."""

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from annotation.models.fields import new_seed, new_token
from modeling.conduct import Conduct


class Invitation(models.Model):
    """A link for one person, or an open one for many."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="invitations")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    name = models.CharField(max_length=60, blank=True)
    personal = models.BooleanField(
        default=False, help_text="Whoever opens it, in any browser, is the same annotator."
    )
    cap = models.IntegerField(
        "most people",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
        help_text="Who may join by an open link. Leave it empty for no limit.",
    )
    joined_count = models.PositiveIntegerField(default=0)
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name or ("Personal link" if self.personal else "Open link")

    @property
    def path(self) -> str:
        return reverse("vote", args=[self.token])

    @property
    def link(self) -> str:
        return str(settings.SAMR_ADDRESS.link(self.path))

    @property
    def prolific_link(self) -> str:
        names = "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"
        return f"{self.link}?" + "&".join(name + "={{%" + name + "%}}" for name in names)

    @property
    def full(self) -> bool:
        cap = 1 if self.personal else self.cap
        return cap is not None and self.joined_count >= cap


class Annotator(models.Model):
    study = models.ForeignKey("Study", models.CASCADE, related_name="annotators", db_index=False)
    invitation = models.ForeignKey(Invitation, models.CASCADE, related_name="annotators")
    number = models.PositiveIntegerField()  # from 1, in order of joining
    name = models.CharField(max_length=60, blank=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    seed = models.IntegerField(default=new_seed)  # of their order of pairs and checks
    created_at = models.DateTimeField(auto_now_add=True)

    # What a crowd platform sent as PROLIFIC_PID, STUDY_ID and SESSION_ID.
    participant_id = models.CharField(max_length=100, blank=True)
    platform_study_id = models.CharField(max_length=100, blank=True)
    session_id = models.CharField(max_length=100, blank=True)
    consented = models.BooleanField(default=False)

    vote_count = models.PositiveIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)  # votes, practice and checks
    next_turn = models.PositiveIntegerField(default=0)  # no earlier pair has room for them
    active_at = models.FloatField(null=True)  # Unix time of their last answer
    finished_at = models.DateTimeField(null=True)  # when they first reached the last page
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
        return self.finished_at is not None

    @property
    def personal_link(self) -> str | None:
        if self.study.simulated:
            return None
        path = reverse("resume", args=[self.invitation.token, self.token])
        return str(settings.SAMR_ADDRESS.link(path))

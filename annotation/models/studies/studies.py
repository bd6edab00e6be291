from dataclasses import fields

from django.conf import settings as django_settings
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import Case, Value, When
from django.urls import reverse

from annotation.models.fields import new_seed, setting
from modeling.common.settings import LIMITS, PairSettings

DEFAULT_QUESTION = "Which review would the owner find more unexpected?"
DEFAULT_INSTRUCTIONS = """\
You see a venue and two reviews of it.
Imagine that you own the venue, and know it well.
Choose the review that would surprise you more, whether it is good news or bad.
If you cannot tell, choose Undecided."""


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Study(models.Model):
    """A blind comparison of two or more rankings from one run."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        STOPPED = "stopped"  # by its own verdict
        CLOSED = "closed"

    class Sampling(models.TextChoices):
        EXTREME = "extreme", "The widest disagreements"
        RANDOM = "random", "Random disagreements"

    MOST_SCHEMES = 8
    SETTINGS = tuple(field.name for field in fields(PairSettings))
    # Fixed once the study opens, because the statistics rest on them.
    DESIGN = ("votes_per_pair", "votes_per_person", "stop_early", "panel_size")
    # Each change after opening is logged.
    WORDING = ("question", "instructions", "consent", "reasons", "ask_comment")
    HAND_OFF = ("completion_code", "completion_url", "failed_checks_code", "cut_short_code")
    RUNNING = ("name", "lease_minutes", *HAND_OFF)

    run = models.ForeignKey("Run", models.CASCADE, related_name="studies")
    job = models.OneToOneField("Job", models.CASCADE, related_name="study")
    name = models.CharField(max_length=200, blank=True, help_text="Annotators never see it.")
    schemes = models.JSONField(default=list)
    simulated = models.BooleanField(
        default=False,
        help_text="The votes come from a program. They are marked so, and people cannot join.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    created_at = models.DateTimeField(auto_now_add=True)

    sampling = models.CharField(
        "pairs",
        max_length=10,
        choices=Sampling,
        default=Sampling.EXTREME,
        help_text="The widest, as in the paper, do not show how a scheme does on a typical pair.",
    )
    seed = models.IntegerField(
        default=new_seed,
        validators=_between(*LIMITS["seed"]),
        help_text="Of the sample, the sides and the order of serving.",
    )
    venues = models.IntegerField(**setting(PairSettings, "venues"))
    pairs_per_venue = models.IntegerField(**setting(PairSettings, "pairs_per_venue"))
    min_reviews = models.IntegerField("minimum reviews", **setting(PairSettings, "min_reviews"))

    votes_per_pair = models.IntegerField(
        "votes for each pair",
        null=True,
        blank=True,
        validators=_between(1, 1000),
        help_text="No pair gets more. Leave it empty for everyone to see every pair.",
    )
    votes_per_person = models.IntegerField(
        "votes for each person",
        null=True,
        blank=True,
        validators=_between(1, 1_000_000),
        help_text="Leave it empty to let people go on while there are pairs.",
    )
    stop_early = models.BooleanField(
        "stop when the verdict is known",
        default=False,
        help_text="Voting ends by itself once a scheme has won.",
    )
    panel_size = models.IntegerField(
        "annotators expected",
        default=6,
        validators=_between(1, 1000),
        help_text="Sets the planned votes, unless each pair has a limit. With fewer people, a "
        "verdict takes a clearer lead.",
    )
    lease_minutes = models.IntegerField(
        "minutes to hold a place",
        default=5,
        validators=_between(1, 1440),
        help_text="After this long without an answer, a person’s pair, or their place on a full "
        "link, may go to someone else.",
    )

    question = models.CharField(max_length=200, default=DEFAULT_QUESTION)
    instructions = models.TextField(
        max_length=5000, default=DEFAULT_INSTRUCTIONS, blank=True, help_text="One step a line."
    )
    consent = models.TextField(
        "consent text",
        max_length=20_000,
        blank=True,
        help_text="If there is one, people must agree to it before they start.",
    )
    reasons = models.TextField(
        "reasons to offer",
        max_length=1000,
        blank=True,
        help_text="One a line. People may pick one with each vote.",
    )
    ask_comment = models.BooleanField("offer a comment box with each vote", default=False)
    completion_code = models.CharField(
        max_length=100, blank=True, help_text="Shown only to people who complete the study."
    )
    completion_url = models.CharField(
        "completion address",
        max_length=500,
        blank=True,
        validators=[URLValidator(["http", "https"])],
        help_text="Where to send people who complete it, such as Prolific’s completion URL.",
    )
    failed_checks_code = models.CharField(
        "code for failed checks",
        max_length=100,
        default="FAILEDCHECKS",
        help_text="For two failed attention checks, or one in a study of under 5 minutes.",
    )
    cut_short_code = models.CharField(
        "code for work cut short",
        max_length=100,
        default="CUTSHORT",
        help_text="For people who voted, but stopped or were stopped before the end.",
    )

    pair_count = models.PositiveIntegerField(default=0)
    mean_spearman = models.FloatField(null=True)
    mean_length = models.FloatField(default=0)  # characters in a pair
    shortfall = models.TextField(blank=True)
    practice_count = models.PositiveIntegerField(default=0)
    attention_count = models.PositiveIntegerField(default=0)
    joined_count = models.PositiveIntegerField(default=0)
    # Goes up with every change to the votes or to who is excluded.
    revision = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Study]":
        studies = cls.objects.filter(run__dataset__published=True)
        return studies.select_related("job", "run__dataset")

    @property
    def settings(self) -> PairSettings:
        return PairSettings(**{name: getattr(self, name) for name in self.SETTINGS})

    @property
    def complete_at(self) -> int:
        """The votes that complete a pair."""
        return self.votes_per_pair or self.panel_size

    @property
    def votes_asked(self) -> int | None:
        """Of each person. None if they go on while there are pairs to share out."""
        if self.votes_per_pair and not self.votes_per_person:
            return None
        return min(self.votes_per_person or self.pair_count, self.pair_count)

    @property
    def planned_votes(self) -> int:
        """The size that the study is meant to reach. It follows from its fixed design."""
        if self.votes_per_pair:
            return self.pair_count * self.votes_per_pair
        return self.panel_size * min(self.votes_per_person or self.pair_count, self.pair_count)

    @property
    def state(self) -> str:
        """The status, or before that how the choice of pairs stands."""
        if self.job.finished:
            return self.status
        return "choosing" if self.job.active else "failed"

    @property
    def annotator_path(self) -> str:
        """That of the oldest open link that is not revoked, or ""."""
        shared = (one for one in self.invitations.all() if not (one.personal or one.revoked))
        return next((invitation.path for invitation in shared), "")

    @property
    def annotator_link(self) -> str | None:
        path = None if self.simulated else self.annotator_path
        return django_settings.SAMR_ADDRESS.link(path) if path else None

    def scheme_named_by(self, column: str) -> Case:
        """A query's expression for the name of the scheme whose index is in this column."""
        names = (When(**{column: n}, then=Value(name)) for n, name in enumerate(self.schemes))
        return Case(*names)


class Pair(models.Model):
    """scheme_a puts review_a higher, and scheme_b puts review_b higher."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    number = models.PositiveIntegerField()  # from 1
    venue = models.ForeignKey("Venue", models.CASCADE, related_name="+")
    review_a = models.ForeignKey("Review", models.CASCADE, related_name="+")
    review_b = models.ForeignKey("Review", models.CASCADE, related_name="+")
    # Indexes into the study's schemes.
    scheme_a = models.PositiveSmallIntegerField(default=0)
    scheme_b = models.PositiveSmallIntegerField(default=1)
    length_a = models.PositiveIntegerField(default=0)  # characters
    length_b = models.PositiveIntegerField(default=0)
    spearman = models.FloatField()
    rank_gap = models.FloatField()
    # True for a random half of the pairs. Every second annotator sees the opposite.
    a_first = models.BooleanField()
    turn = models.PositiveIntegerField(default=0)  # in the study's random order, from 0
    # All that ever changes. With a limit for each pair: its holds and the votes of people who are
    # not excluded, and whether they have reached the limit.
    taken = models.PositiveIntegerField(default=0)
    filled = models.BooleanField(default=False)

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="unique_pair")]
        indexes = [models.Index(fields=["study", "filled", "turn"], name="pairs_in_turn")]

    def __str__(self) -> str:
        return f"Pair {self.number}"


class StudyEvent(models.Model):
    """The study's log: what was changed once people could vote, when and by whom."""

    class Action(models.TextChoices):
        OPENED = "open", "Opened"
        PAUSED = "paused", "Paused"
        STOPPED = "stopped", "Stopped by its verdict"
        CLOSED = "closed", "Closed"
        REWORDED = "reworded", "Settings changed"
        EXCLUDED = "excluded", "Excluded"
        REINSTATED = "reinstated", "Reinstated"

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    action = models.CharField(max_length=10, choices=Action)
    annotator = models.ForeignKey("Annotator", models.CASCADE, null=True, related_name="events")
    note = models.TextField(blank=True)
    by = models.CharField(max_length=150, blank=True)  # a user name
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_action_display()

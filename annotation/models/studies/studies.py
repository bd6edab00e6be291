from collections.abc import Sequence
from typing import Any, Protocol

from django.conf import settings as django_settings
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import Expression, Func
from django.urls import reverse

from annotation.models.fields import new_seed
from modeling.common.settings import LIMITS
from modeling.stats.votes import ADAPTIVE


def lines_of(text: str) -> list[str]:
    """What an admin wrote one to a line: steps, questions, reasons or names."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class _NameAt(Func):
    """With a hundred names, `Case` takes longer to build than its query takes to run."""

    output_field = models.TextField()

    def as_sql(self, compiler: Any, connection: Any, *_: Any, **__: Any) -> tuple[str, Any]:
        index, values = compiler.compile(self.get_source_expressions()[0])
        names = self.extra["names"]
        cases = " ".join(f"WHEN {place} THEN %s" for place in range(len(names)))
        return f"CASE {index} {cases} ELSE %s END", (*values, *names, self.extra["otherwise"])


class Source(Protocol):
    """What handed a study its pairs, such as a run. It refers to the study as its `source`."""

    @property
    def facts(self) -> dict[str, Sequence[tuple[str, object]]]:
        """For the report, by heading."""

    def label_of(self, scheme: str) -> str: ...

    def links_to(self, group_keys: Sequence[str]) -> dict[str, str]: ...

    def get_absolute_url(self) -> str: ...


class Study(models.Model):
    """A blind comparison of two or more systems, which the API and the exports call schemes."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        STOPPED = "stopped"  # by its own verdict
        CLOSED = "closed"

    class Sampling(models.TextChoices):
        EXTREME = "extreme", "The widest disagreements"
        RANDOM = "random", "Random disagreements"

    MOST_SCHEMES = 100
    MOST_QUESTIONS = 5
    # Fixed once the study opens, because the statistics rest on them.
    DESIGN = ("votes_per_pair", "votes_per_person", "stop_early", "panel_size", "adaptive")
    # Each change after opening is logged.
    WORDING = (
        *("question", "more_questions", "instructions", "consent", "reasons", "ask_comment"),
        *("noun", "markdown"),
    )
    HAND_OFF = ("completion_code", "completion_url", "failed_checks_code", "cut_short_code")
    RUNNING = ("name", "lease_minutes", *HAND_OFF)

    job = models.OneToOneField("Job", models.CASCADE, related_name="study")
    name = models.CharField(max_length=200, blank=True, help_text="Annotators never see it.")
    schemes = models.JSONField(default=list)
    simulated = models.BooleanField(
        default=False,
        help_text="The votes come from a program. They are marked so, and people cannot join.",
    )
    invented = models.BooleanField(
        default=False, help_text="The texts are made up, and are marked so wherever they show."
    )
    file_name = models.CharField(max_length=255, blank=True)  # where the pairs came from one
    # False while a file's pairs are being written, and once the study is being deleted.
    published = models.BooleanField(default=True)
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
    # None follows the rule of `is_adaptive`, until the study opens.
    adaptive = models.BooleanField(
        "sampling",
        null=True,
        blank=True,
        choices=[(None, "Automatic"), (True, "Adaptive"), (False, "Even")],
        help_text="Adaptive serves the match-ups that decide which is best. Even serves all alike, "
        "which ranks the rest better. Automatic is adaptive if three or more are compared and the "
        "study stops at its verdict.",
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

    # Each source gives these its own first wording.
    question = models.CharField(max_length=200)
    more_questions = models.TextField(
        "further questions",
        blank=True,
        help_text="Up to four, one a line. Each gets its own results. The first question decides.",
    )
    instructions = models.TextField(max_length=5000, blank=True, help_text="One step a line.")
    noun = models.CharField(
        "word for a text",
        max_length=30,
        help_text="As in “First answer”: summary, translation, dish.",
    )
    group_noun = models.CharField(max_length=30)  # what a PairGroup is here: a venue, a prompt
    markdown = models.BooleanField(
        "show the texts as Markdown",
        default=False,
        help_text="Lists, emphasis, tables and code. HTML, links and images stay plain text.",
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
    mean_length = models.FloatField(default=0)  # characters in a pair, with its context
    shortfall = models.TextField(blank=True)
    practice_count = models.PositiveIntegerField(default=0)
    attention_count = models.PositiveIntegerField(default=0)
    joined_count = models.PositiveIntegerField(default=0)
    # Goes up with every change to the votes or to who is excluded.
    revision = models.PositiveBigIntegerField(default=0)
    # With adaptive sampling: a `modeling.stats.adaptive.Focus`, and the revision that renews it.
    focus = models.JSONField(default=dict)
    next_look = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Study]":
        return cls.objects.filter(published=True).select_related("job").prefetch_related("source")

    @property
    def origin(self) -> Source | None:
        """None where the pairs came from the user's own file."""
        return getattr(self, "source", None)

    def label_of(self, scheme: str) -> str:
        return self.origin.label_of(scheme) if self.origin else scheme

    @property
    def labels(self) -> list[str]:
        return list(map(self.label_of, self.schemes))

    @property
    def questions(self) -> list[str]:
        """The first decides."""
        return [self.question, *lines_of(self.more_questions)]

    @property
    def is_adaptive(self) -> bool:
        return self.stop_early and len(self.schemes) > 2 if self.adaptive is None else self.adaptive

    @property
    def stated_sampling(self) -> str:
        """`sampling` in the API and the exports."""
        return ADAPTIVE if self.is_adaptive else self.sampling

    @property
    def pair_choice(self) -> str:
        """Which of the rankings' disagreements became pairs, or "given" for those of a file."""
        return "given" if self.file_name else self.sampling

    @property
    def was_resumed(self) -> bool:
        """Resuming overrules the verdict, until an exclusion changes the votes behind it."""
        action = StudyEvent.Action
        events = self.events.filter(action__in=[action.STOPPED, action.EXCLUDED, action.REINSTATED])
        return events.values_list("action", flat=True).last() == action.STOPPED

    @property
    def complete_at(self) -> int:
        """The votes that complete a pair."""
        return self.votes_per_pair or self.panel_size

    @property
    def votes_asked(self) -> int | None:
        """Of each person. None if they go on while there are pairs to share out."""
        if (self.votes_per_pair or self.is_adaptive) and not self.votes_per_person:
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

    def scheme_named_by(self, index: "str | Expression", otherwise: str = "") -> Func:
        """A query's expression for the name of the scheme with this index."""
        return _NameAt(index, names=self.schemes, otherwise=otherwise)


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

from dataclasses import fields

from django.conf import settings as django_settings
from django.db import models
from django.urls import reverse

from annotation.models.fields import new_token, setting
from modeling.settings import PairSettings


class Study(models.Model):
    """A blind comparison of two rankings from one run."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    SETTINGS = tuple(field.name for field in fields(PairSettings))

    run = models.ForeignKey("Run", models.CASCADE, related_name="studies")
    job = models.OneToOneField("Job", models.CASCADE, related_name="study")
    name = models.CharField(max_length=200, blank=True, help_text="Annotators never see it.")
    ranking_a = models.ForeignKey("Ranking", models.CASCADE, related_name="+")
    ranking_b = models.ForeignKey("Ranking", models.CASCADE, related_name="+")
    simulated = models.BooleanField(
        default=False,
        help_text="The votes come from a program. They are marked so, and people cannot join.",
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    created_at = models.DateTimeField(auto_now_add=True)

    venues = models.IntegerField(**setting(PairSettings, "venues"))
    pairs_per_venue = models.IntegerField(**setting(PairSettings, "pairs_per_venue"))
    min_reviews = models.IntegerField("minimum reviews", **setting(PairSettings, "min_reviews"))

    pair_count = models.PositiveIntegerField(default=0)
    mean_spearman = models.FloatField(null=True)
    shortfall = models.TextField(blank=True)
    joined_count = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Study]":
        related = "job", "run__dataset", "ranking_a", "ranking_b"
        return cls.objects.filter(run__dataset__published=True).select_related(*related)

    @property
    def settings(self) -> PairSettings:
        return PairSettings(**{name: getattr(self, name) for name in self.SETTINGS})

    @property
    def schemes(self) -> list[str]:
        return [self.ranking_a.scheme, self.ranking_b.scheme]

    @property
    def state(self) -> str:
        """The status, or before that how the choice of pairs stands."""
        if self.job.finished:
            return self.status
        return "choosing" if self.job.active else "failed"

    @property
    def annotator_path(self) -> str:
        return reverse("vote", args=[self.token])

    @property
    def annotator_link(self) -> str | None:
        return None if self.simulated else django_settings.SAMR_ADDRESS.link(self.annotator_path)


class Pair(models.Model):
    """ranking_a puts review_a higher, and ranking_b puts review_b higher. It never changes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs", db_index=False)
    number = models.PositiveIntegerField()  # from 1
    venue = models.ForeignKey("Venue", models.CASCADE, related_name="+")
    review_a = models.ForeignKey("Review", models.CASCADE, related_name="+")
    review_b = models.ForeignKey("Review", models.CASCADE, related_name="+")
    spearman = models.FloatField()
    rank_gap = models.FloatField()
    # True for a random half of the pairs. Every second annotator sees the opposite.
    a_first = models.BooleanField()

    class Meta:
        ordering = ["study_id", "number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="unique_pair")]

    def __str__(self) -> str:
        return f"Pair {self.number}"

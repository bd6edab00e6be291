from dataclasses import fields

from django.db import models
from django.urls import reverse

from annotation.models.fields import setting
from modeling.schemes import SCHEMES
from modeling.settings import AGGREGATES, HELP, RankSettings


class Run(models.Model):
    """One set of rankings of a dataset. Once finished, only its topics' names change."""

    SETTINGS = tuple(field.name for field in fields(RankSettings))

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="runs")
    last_import = models.ForeignKey("Import", models.CASCADE, related_name="+")
    job = models.OneToOneField("Job", models.CASCADE, related_name="run")
    schemes = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    topics = models.IntegerField(**setting(RankSettings, "topics"))
    rounds = models.IntegerField(**setting(RankSettings, "rounds"))
    penalty = models.FloatField(**setting(RankSettings, "penalty"))
    min_count = models.IntegerField("minimum word count", **setting(RankSettings, "min_count"))
    seed = models.IntegerField(**setting(RankSettings, "seed"))
    aggregate = models.CharField(
        "review score",
        max_length=10,
        choices=[(name, f"{name.capitalize()} over words") for name in AGGREGATES],
        default=RankSettings.aggregate,
        help_text=HELP["aggregate"],
    )
    stop_words = models.JSONField()

    unavailable = models.JSONField(default=dict)  # scheme → why it cannot rank this dataset
    vocabulary_size = models.PositiveIntegerField(null=True)
    objective = models.JSONField(default=list)
    sparsity = models.JSONField(default=dict)
    vocabulary_file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    model_file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Run]":
        return cls.objects.filter(dataset__published=True).select_related("dataset", "job")

    @property
    def settings(self) -> RankSettings:
        values = {name: getattr(self, name) for name in self.SETTINGS}
        values["stop_words"] = frozenset(self.stop_words)
        return RankSettings(**values)

    @property
    def published_rankings(self) -> "models.QuerySet[Ranking]":
        return self.rankings.filter(published=True)


class Ranking(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="rankings")
    scheme = models.CharField(max_length=100)
    has_topics = models.BooleanField()
    published = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "scheme"], condition=models.Q(published=True), name="unique_ranking"
            )
        ]

    def __str__(self) -> str:
        return SCHEMES[self.scheme].label

    @property
    def description(self) -> str:
        return SCHEMES[self.scheme].description


class RankedReview(models.Model):
    """The largest table, so it has one index. Its rows are deleted with their ranking."""

    ranking = models.ForeignKey(Ranking, models.CASCADE, related_name="rows", db_index=False)
    venue = models.ForeignKey(
        "Venue", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    review = models.ForeignKey(
        "Review", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    rank = models.IntegerField()
    score = models.FloatField(null=True)
    topic = models.SmallIntegerField(null=True)  # a Topic's number
    word_scores = models.BinaryField()  # see services/word_scores.py

    class Meta:
        ordering = ["ranking_id", "venue_id", "rank"]
        constraints = [
            models.UniqueConstraint(fields=["ranking", "venue", "rank"], name="unique_rank")
        ]

    def __str__(self) -> str:
        return f"Rank {self.rank}"


class Topic(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="topic_set", db_index=False)
    number = models.SmallIntegerField()  # from 1
    name = models.CharField(max_length=100, blank=True)
    words = models.JSONField()  # [{"word", "deviation"}], highest first
    typical_words = models.JSONField()
    review_count = models.PositiveIntegerField()

    class Meta:
        ordering = ["run_id", "number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="unique_topic")]

    def __str__(self) -> str:
        return self.name or ", ".join(self.typical_words[:3]) or f"Topic {self.number}"

"""Runs, with their rankings, topics and correlations."""

from django.db import models
from django.urls import reverse

from annotation.models.rankings.ranking_work import RankingWork
from modeling.schemes import SCHEMES, label_of, outside
from modeling.schemes.learned.names import learned_name


class Run(RankingWork):
    """One set of rankings of a dataset. Once finished, only its topics' names change."""

    job = models.OneToOneField("Job", models.CASCADE, related_name="run")
    deleted = models.BooleanField(default=False)  # hidden, until its rows are removed
    unavailable = models.JSONField(default=dict)  # scheme → why it cannot rank this dataset
    vocabulary_size = models.PositiveIntegerField(null=True)
    objective = models.JSONField(default=list)
    sparsity = models.JSONField(default=dict)
    vocabulary_file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    model_file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    # While it runs: the last review that a worker has taken to read.
    shared_up_to = models.BigIntegerField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Run]":
        return cls.objects.filter(
            dataset__published=True, last_import__published=True, deleted=False
        ).select_related("dataset", "job")

    @property
    def published_rankings(self) -> "models.QuerySet[Ranking]":
        return self.rankings.filter(published=True)

    @property
    def ranked_schemes(self) -> list[str]:
        return [ranking.scheme for ranking in self.rankings.all() if ranking.published]


class Ranking(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="rankings")
    scheme = models.CharField(max_length=100)
    has_topics = models.BooleanField()
    explained = models.BooleanField()
    by_reader = models.BooleanField(default=False)  # explained ones of 0.2.0 have no incidents
    published = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "scheme"], condition=models.Q(published=True), name="unique_ranking"
            )
        ]

    def __str__(self) -> str:
        return label_of(self.scheme)

    @property
    def description(self) -> str:
        known = SCHEMES.get(self.scheme) or learned_name(self.scheme)
        return known.description if known else outside.DESCRIPTION


class RankedReview(models.Model):
    """The largest table, so most rows have one index. They are deleted with their ranking."""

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
    word_scores = models.BinaryField()  # see services/rankings/word_scores.py
    # Blank or null unless the ranking is explained.
    reasons = models.TextField(blank=True)  # separated by spaces
    polarity = models.TextField(blank=True)
    passage = models.TextField(blank=True)
    notable = models.BooleanField(null=True)
    incident = models.TextField(blank=True, db_default="")
    unread = models.BooleanField(null=True)

    class Meta:
        ordering = ["ranking_id", "venue_id", "rank"]
        constraints = [
            models.UniqueConstraint(fields=["ranking", "venue", "rank"], name="unique_rank")
        ]
        indexes = [
            # Both are few.
            models.Index(
                fields=["ranking", "venue"], condition=models.Q(incident__gt=""), name="incidents"
            ),
            models.Index(
                fields=["ranking", "venue"], condition=models.Q(unread=True), name="unread"
            ),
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


class Correlations(models.Model):
    """Spearman's ρ between two of a run's rankings, for every venue.

    The rankings' rows give the same, but take seconds to read at half a million reviews.
    """

    run = models.ForeignKey("Run", models.CASCADE, related_name="correlations", db_index=False)
    # The two schemes, in sorted order.
    first = models.CharField(max_length=100)
    second = models.CharField(max_length=100)
    venues = models.BinaryField()  # see services/rankings/disagreement.py

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "first", "second"], name="unique_correlations")
        ]

    def __str__(self) -> str:
        return f"{self.first} and {self.second}"

from dataclasses import fields

from django.db import models
from django.urls import reverse

from annotation.models.fields import setting
from annotation.models.operations.jobs import Job
from modeling.common.settings import ItemSettings


class Menu(models.Model):
    """The names of a venue's items, which the next item run looks for."""

    venue = models.OneToOneField("Venue", models.CASCADE, related_name="menu")
    lines = models.JSONField()
    proposed = models.BooleanField(default=False)  # from the reviews, and not checked since

    def __str__(self) -> str:
        return f"Menu {self.pk}"


class ItemRun(models.Model):
    """One set of rankings of a dataset's items. Its rows show only once its job has finished."""

    SETTINGS = tuple(field.name for field in fields(ItemSettings))

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="item_runs")
    last_import = models.ForeignKey("Import", models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, related_name="item_run")
    deleted = models.BooleanField(default=False)  # hidden, until its rows are removed
    schemes = models.JSONField()
    truth_file = models.ForeignKey("StoredFile", models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    dimensions = models.IntegerField(**setting(ItemSettings, "dimensions"))
    negatives = models.IntegerField(**setting(ItemSettings, "negatives"))
    edge_samples = models.IntegerField(**setting(ItemSettings, "edge_samples"))
    window = models.IntegerField(**setting(ItemSettings, "window"))
    min_count = models.IntegerField("minimum word count", **setting(ItemSettings, "min_count"))
    seed = models.IntegerField(**setting(ItemSettings, "seed"))
    positive_words = models.JSONField(null=True)  # null for the built-in list

    unavailable = models.JSONField(default=dict)  # scheme → why it cannot rank these items
    notes = models.JSONField(default=list)
    proposed_venues = models.JSONField(default=list)  # whose names nobody had checked
    report = models.JSONField(null=True)  # against the truth file
    statistics = models.JSONField(null=True)  # of its reviews and items; null before 0.3.0

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Item run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("item-run", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[ItemRun]":
        return cls.objects.filter(
            dataset__published=True, last_import__published=True, deleted=False
        ).select_related("dataset", "job")

    @property
    def settings(self) -> ItemSettings:
        values = {name: getattr(self, name) for name in self.SETTINGS}
        if self.positive_words is not None:
            values["positive_words"] = frozenset(self.positive_words)
        return ItemSettings(**values)

    @property
    def ranked_schemes(self) -> list[str]:
        return [name for name in self.schemes if self.job.finished and name not in self.unavailable]


class RankedItem(models.Model):
    """The columns of modeling.items.ranking.RankedItem. Rows are stored in rank order."""

    item_run = models.ForeignKey(ItemRun, models.CASCADE, related_name="rows", db_index=False)
    venue = models.ForeignKey("Venue", models.CASCADE, related_name="+")
    item = models.TextField()
    label = models.TextField()  # the item as pages show it
    scheme = models.CharField(max_length=100)
    rank = models.IntegerField(null=True)
    score = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    mentions = models.PositiveIntegerField()
    frequency_rank = models.IntegerField(null=True)
    quotes_for = models.TextField(blank=True)  # one a line
    quotes_against = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["item_run", "venue"], name="items_of_venue"),
            # In the order of insertion, with all that their list filters by.
            models.Index(fields=["item_run", "id", "scheme", "rank", "venue"], name="listed_items"),
        ]

    def __str__(self) -> str:
        return self.label

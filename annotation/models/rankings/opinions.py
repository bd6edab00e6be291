from django.db import models

from annotation.models.operations.jobs import Job


class OpinionRun(models.Model):
    """One reading of every opinion in a dataset. Its rows show only once its job has finished."""

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="opinion_runs")
    last_import = models.ForeignKey("Import", models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, related_name="opinion_run")
    deleted = models.BooleanField(default=False)  # hidden, until its rows are removed
    created_at = models.DateTimeField(auto_now_add=True)
    opinion_count = models.PositiveIntegerField(null=True)
    unread_count = models.PositiveIntegerField(null=True)  # of reviews

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Opinion run {self.pk}"

    @classmethod
    def visible(cls) -> "models.QuerySet[OpinionRun]":
        published = cls.objects.filter(dataset__published=True, last_import__published=True)
        return published.filter(deleted=False).select_related("job")


class Opinion(models.Model):
    """The columns of modeling.items.opinions.OpinionRow. Rows are deleted with their run."""

    opinion_run = models.ForeignKey(OpinionRun, models.CASCADE, related_name="rows", db_index=False)
    venue = models.ForeignKey(
        "Venue", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    review = models.ForeignKey(
        "Review", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    target = models.TextField()
    item = models.TextField(blank=True)
    aspect = models.TextField()
    polarity = models.TextField()
    confidence = models.FloatField()
    sentence = models.TextField()

    class Meta:
        ordering = ["pk"]
        # In the order of insertion, with all that their list filters by.
        indexes = [
            models.Index(
                fields=["opinion_run", "id", "venue", "review", "aspect", "polarity", "item"],
                name="listed_opinions",
            )
        ]

    def __str__(self) -> str:
        return self.target

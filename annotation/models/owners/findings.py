"""What is found in a dataset's reviews. A worker makes all of it, and can make it again.

Like reviews, reports and findings are versioned by import, so an undo brings the earlier ones back.
"""

from typing import Any

from django.db import models
from django.db.models import Q

# Ascending, since only then can an index put nulls last on both databases.
_MINUS_SCORE = models.Func("score", template="-%(expressions)s")
# The large table pays for no check. Services remove its rows before those that they refer to.
_UNCHECKED: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}


class Overview(models.Model):
    """A dataset has one from the time that its findings are wanted. They then follow it."""

    dataset = models.OneToOneField("Dataset", models.CASCADE, related_name="overview")
    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="overview")
    up_to = models.BigIntegerField(default=0)  # the last import that every report has seen
    aspects = models.JSONField(default=list)  # those that most venues are judged on
    shared_themes = models.JSONField(default=list)  # by venues' primary keys
    record_format = models.PositiveSmallIntegerField(default=1)  # of its judged reviews

    def __str__(self) -> str:
        return f"Overview of dataset {self.dataset_id}"


class JudgedReview(models.Model):
    """What one version of a review says, and how unexpected it was when it came. Never changed."""

    BY_SCORE = _MINUS_SCORE.asc(nulls_last=True), "pk"

    dataset = models.ForeignKey("Dataset", models.DO_NOTHING, **_UNCHECKED)
    venue = models.ForeignKey("Venue", models.DO_NOTHING, **_UNCHECKED)
    review = models.OneToOneField(
        "Review", models.DO_NOTHING, related_name="judged", db_constraint=False
    )
    source = models.ForeignKey("Import", models.DO_NOTHING, **_UNCHECKED)  # the review's
    # The file that brought it. That is its source, unless a merge has moved it since.
    added_by = models.ForeignKey("Import", models.DO_NOTHING, **_UNCHECKED)
    day = models.DateField(null=True)
    # As in a ranking by `surprise`.
    score = models.FloatField(null=True)
    reasons = models.TextField(blank=True)
    polarity = models.TextField(blank=True)
    notable = models.BooleanField(null=True)
    incident = models.TextField(blank=True)
    unread = models.BooleanField()
    passage = models.TextField(blank=True)
    record = models.BinaryField()  # see modeling/changes/records.py

    class Meta:
        indexes = [
            models.Index(fields=["venue", "source"], name="judged_by_venue"),
            # All that a dataset's list filters by, for while it has no JudgedOrder.
            models.Index(
                *("dataset", _MINUS_SCORE, "id", "notable", "polarity", "reasons", "day"),
                *("venue", "review", "source", "added_by"),
                name="judged_by_score",
            ),
            models.Index(
                fields=["dataset", "venue", "incident", "added_by", "day", "review", "source"],
                condition=Q(incident__gt=""),
                name="judged_incidents",
            ),
            models.Index(
                fields=["dataset", "venue"], condition=Q(unread=True), name="judged_unread"
            ),
        ]

    def __str__(self) -> str:
        return f"Judged review {self.review_id}"


class _Versioned(models.Model):
    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+")
    venue = models.ForeignKey("Venue", models.CASCADE, related_name="+")
    # The last import that changed the venue, and the one that has outdated this since.
    source = models.ForeignKey("Import", models.CASCADE, related_name="+")
    ended_by = models.ForeignKey("Import", models.SET_NULL, null=True, related_name="+")

    class Meta:
        abstract = True

    @classmethod
    def standing(cls, last_import_id: int) -> "models.QuerySet[Any]":
        """Those that hold after that import, and those of other datasets."""
        standing = Q(ended_by=None) | Q(ended_by__gt=last_import_id)
        return cls._default_manager.filter(standing, source__lte=last_import_id)


class VenueReport(_Versioned):
    """A venue's page for the period that it opens on. See services/owners/findings.py."""

    last_day = models.DateField(null=True)
    stars = models.FloatField(null=True)  # the mean, of the reviews that aspects are judged by
    shares = models.JSONField()  # aspect → the share of praise, where enough reviews judge it
    verdicts = models.JSONField()  # aspect → its verdict, where it has one

    class Meta:
        constraints = [models.UniqueConstraint(fields=["venue", "source"], name="unique_report")]

    def __str__(self) -> str:
        return f"Report {self.pk}"


class ReportContent(models.Model):
    """Apart from its report, so that sorting many venues reads none of it."""

    report = models.OneToOneField(
        VenueReport, models.CASCADE, primary_key=True, related_name="content"
    )
    concerns = models.BinaryField()  # see modeling/changes/shared.py
    page = models.JSONField()  # a VenueFindings

    def __str__(self) -> str:
        return f"Content of report {self.pk}"


class StoredFinding(_Versioned):
    """One of a report's findings, for lists across venues and for follow-up.

    A change for the worse outlives its report, until a later report finds it again.
    """

    report = models.ForeignKey(VenueReport, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=10)  # incident, theme, aspect or stars
    subject = models.TextField()  # the kind of incident, the aspect, or a theme's main word
    direction = models.CharField(max_length=10)  # worse or better
    since = models.DateField(null=True)  # with `until`, the days that it is about, if known
    until = models.DateField(null=True)
    review_keys = models.JSONField()  # in the order of the content's reviews
    content = models.JSONField()  # a Finding of modeling/changes/results.py

    def __str__(self) -> str:
        return str(self.content["label"])

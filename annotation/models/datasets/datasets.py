from typing import Any

from django.db import models
from django.db.models import Case, Count, F, OuterRef, Q, Subquery, When
from django.urls import reverse
from django.utils import timezone

from modeling.files.options import ReadOptions
from modeling.files.venues import ONLY_VENUE_NAME

# So that the large tables pay for no index and no check. Services keep these references whole.
_SELDOM_SET: dict[str, Any] = {
    "null": True,
    "related_name": "+",
    "db_index": False,
    "db_constraint": False,
}


class Dataset(models.Model):
    name = models.CharField(max_length=200)
    invented = models.BooleanField(
        default=False, help_text="The reviews are made up, and are marked so wherever they show."
    )
    review_count = models.PositiveIntegerField(default=0)
    venue_count = models.PositiveIntegerField(default=0)
    language_warning = models.TextField(blank=True)
    # Rows are written in short batches while this is false, and nothing shows them.
    published = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)  # and waiting for a worker to remove its rows
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[Dataset]":
        return cls.objects.filter(published=True)

    def venue_pks(self) -> dict[str, int]:
        """By the file's venue id."""
        return dict(self.venues.values_list("key", "pk"))

    def current_venues(self) -> "models.QuerySet[Venue]":
        """`venues` also has those that were merged away, which past runs refer to."""
        return self.venues.filter(merged_into=None)

    def venues_up_to(self, last_import_id: int) -> "models.QuerySet[Venue]":
        """Those that a run saw, each with the `seen_count` of its reviews."""
        venues = self.venues.exclude(added_by__gt=last_import_id)
        venues = venues.exclude(merged_by__lte=last_import_id)
        if not (
            later := [*self.imports.filter(pk__gt=last_import_id).values_list("pk", flat=True)]
        ):
            return venues.annotate(seen_count=F("review_count"))
        # Only venues that have changed since are counted again.
        versions = Review.everything.values("venue")
        changed = Q(pk__in=versions.filter(source__in=later))
        changed |= Q(pk__in=versions.filter(ended_by__in=later, ended_by__isnull=False))
        seen = Review.up_to(last_import_id).filter(venue=OuterRef("pk")).values("venue")
        count = Subquery(seen.annotate(n=Count("pk")).values("n"))
        then = Case(
            When(changed, then=count), default="review_count", output_field=models.IntegerField()
        )
        return venues.annotate(seen_count=then)

    def drafts(self) -> "models.QuerySet[Import]":
        return Import.everything.filter(dataset=self, published=False)

    @property
    def notes(self) -> list[str]:
        return [note for source in self.imports.all() for note in source.notes]


# The default managers leave out an import that is still being written. `everything` has it too.
class _PublishedImports(models.Manager["Import"]):
    def get_queryset(self) -> "models.QuerySet[Import]":
        return super().get_queryset().filter(published=True)


class _PublishedVenues(models.Manager["Venue"]):
    def get_queryset(self) -> "models.QuerySet[Venue]":
        return super().get_queryset().filter(Q(added_by=None) | Q(added_by__published=True))


class _PublishedAliases(models.Manager["VenueAlias"]):
    def get_queryset(self) -> "models.QuerySet[VenueAlias]":
        return super().get_queryset().filter(Q(added_by=None) | Q(added_by__published=True))


class _CurrentReviews(models.Manager["Review"]):
    def get_queryset(self) -> "models.QuerySet[Review]":
        standing = Q(ended_by=None) | Q(ended_by__published=False)
        return super().get_queryset().filter(standing, source__published=True)


class Import(models.Model):
    """A step in a dataset's history: a file's reviews or, with no file, a merge of venues.

    Once published it never changes, but the latest can be undone.
    """

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    file = models.OneToOneField("StoredFile", models.CASCADE, null=True, related_name="+")
    published = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    notes = models.JSONField(default=list)
    mapping = models.JSONField(default=dict)  # field → column
    chosen_columns = models.JSONField(default=dict)  # those that the user chose, for the next file
    imported_count = models.PositiveIntegerField(default=0)
    without_text_count = models.PositiveIntegerField(default=0)
    duplicate_count = models.PositiveIntegerField(default=0)
    rejected_count = models.PositiveIntegerField(default=0)
    skipped_file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    edited_count = models.PositiveIntegerField(default=0)
    matched_venue_count = models.PositiveIntegerField(default=0)
    created_venue_count = models.PositiveIntegerField(default=0)
    header = models.JSONField(default=list)  # the file's columns
    date_order = models.CharField(max_length=3, blank=True)  # the latest chosen or shown
    rating_scale = models.PositiveSmallIntegerField(default=0)  # the file's; 0 with no ratings
    merges = models.JSONField(default=list)  # see services/datasets/additions/merging.py
    undone = models.BooleanField(default=False)  # hidden for good, and waiting to be removed
    # The dataset's, as this import left it.
    review_count = models.PositiveIntegerField(default=0)
    venue_count = models.PositiveIntegerField(default=0)
    language_warning = models.TextField(blank=True)
    # The last of its reviews that the search index has. Null once there is none left to add.
    unindexed_after = models.BigIntegerField(null=True, default=0)

    objects = _PublishedImports()
    everything = models.Manager["Import"]()

    class Meta:
        ordering = ["pk"]
        # So imports are published in order, and a run's `last_import` says all that it saw.
        constraints = [
            models.UniqueConstraint(
                fields=["dataset"], condition=Q(published=False), name="one_draft"
            )
        ]

    def __str__(self) -> str:
        return str(self.file) if self.file_id else "a merge of venues"

    @property
    def changes_reviews(self) -> bool:
        return bool(self.imported_count or self.edited_count or self.merges)

    @property
    def row_count(self) -> int:
        return (
            self.imported_count
            + self.without_text_count
            + self.duplicate_count
            + self.rejected_count
            + self.edited_count
        )


class Venue(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="venues", db_index=False)
    key = models.TextField()  # the venue_id that it first came with, which never changes
    name = models.TextField()
    named = models.BooleanField()  # false where `name` only repeats the id
    category = models.TextField(blank=True)
    review_count = models.PositiveIntegerField()
    # Null for the venues of the dataset's first import.
    added_by = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    address = models.TextField(blank=True, default="")
    has_id = models.BooleanField(default=True)  # false where `key` was made of name and address
    is_branch = models.BooleanField(default=False)  # another venue has its name
    merged_into = models.ForeignKey("self", models.DO_NOTHING, **_SELDOM_SET)
    merged_by = models.ForeignKey(Import, models.DO_NOTHING, **_SELDOM_SET)

    objects = _PublishedVenues()
    everything = models.Manager["Venue"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="unique_venue")]

    def __str__(self) -> str:
        return self.full_name if self.is_branch else self.name

    @property
    def full_name(self) -> str:
        return self.name if self.address in ("", self.name) else f"{self.name}, {self.address}"

    @staticmethod
    def given_name(name: str, *, named: bool) -> str:
        """Blank for a name that only stands in for one."""
        return name if named and name != ONLY_VENUE_NAME else ""


class VenueAlias(models.Model):
    """Another way that a venue has been described, by which later files find it."""

    venue = models.ForeignKey(Venue, models.CASCADE, related_name="+")
    # Null where the user renamed the venue from a name of its own.
    added_by = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")
    key = models.TextField()
    name = models.TextField(blank=True)
    address = models.TextField(blank=True)
    has_id = models.BooleanField()
    fills = models.JSONField(default=dict)  # the venue's blank fields that it gave a value

    objects = _PublishedAliases()
    everything = models.Manager["VenueAlias"]()

    def __str__(self) -> str:
        return self.name or self.key


class Review(models.Model):
    """One version of a review. An edit or a merge ends it and adds another, with the same key."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="reviews")
    venue = models.ForeignKey(Venue, models.CASCADE, related_name="reviews")
    key = models.TextField()  # the file's review_id
    user_key = models.TextField(blank=True)
    text = models.TextField()
    item = models.TextField(blank=True)
    # Kept as the file wrote them.
    stars = models.TextField(blank=True)
    date = models.TextField(blank=True)
    day = models.DateField(null=True)  # where `date` names one for certain
    ended_by = models.ForeignKey(Import, models.DO_NOTHING, **_SELDOM_SET)
    earlier = models.ForeignKey(
        "self", models.DO_NOTHING, **_SELDOM_SET
    )  # the version before an edit

    objects = _CurrentReviews()
    everything = models.Manager["Review"]()

    class Meta:
        indexes = [
            models.Index(fields=["source"], condition=Q(day__isnull=False), name="dated"),
            models.Index(fields=["ended_by"], condition=Q(ended_by__isnull=False), name="ended"),
        ]

    def __str__(self) -> str:
        return self.key

    @classmethod
    def up_to(cls, last_import_id: int) -> "models.QuerySet[Review]":
        """The versions that stood after that import, and those of other datasets."""
        standing = Q(ended_by=None) | Q(ended_by__gt=last_import_id)
        return cls.everything.filter(standing, source__lte=last_import_id)


class OutsideScores(models.Model):
    """An outside ranker's scores, which make a scheme for this dataset. They never change."""

    class Kind(models.TextChoices):
        REVIEWS = "reviews"
        ITEMS = "items"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.REVIEWS)
    dataset = models.ForeignKey(
        Dataset, models.CASCADE, related_name="outside_scores", db_index=False
    )
    name = models.CharField(max_length=40)
    file = models.OneToOneField("StoredFile", models.CASCADE, related_name="+")
    matched_count = models.PositiveIntegerField()
    unmatched_count = models.PositiveIntegerField()  # ids that the dataset does not have
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="unique_scores")]

    def __str__(self) -> str:
        return self.name

    @property
    def covers_few(self) -> bool:
        return self.kind == self.Kind.REVIEWS and 2 * self.matched_count < self.dataset.review_count

    @property
    def warning(self) -> str:
        """What it leaves unscored, or ""."""
        if self.kind == self.Kind.ITEMS:
            unknown = f"The dataset lacks {self.unmatched_count:,} of the file's items."
            return f"{unknown} Their scores are not used." if self.unmatched_count else ""
        total = self.dataset.review_count
        if self.matched_count >= total:
            return ""
        unknown = f" Ids in the file that the dataset lacks: {self.unmatched_count:,}."
        return (
            f"It scores only {self.matched_count:,} of {total:,} reviews. The others are in no "
            "order, no study shows them, and an evaluation counts them as ranked last."
        ) + (unknown if self.unmatched_count else "")


class Upload(models.Model):
    """A file on its way into a dataset: previewed, then imported by a job.

    A refused one loses its file, and a dataset that was made for it, and keeps only its message.
    """

    dataset = models.ForeignKey("Dataset", models.SET_NULL, null=True, related_name="uploads")
    file = models.ForeignKey("StoredFile", models.SET_NULL, null=True, related_name="+")
    file_name = models.CharField(max_length=255)
    options = models.JSONField(default=dict)
    job = models.OneToOneField("Job", models.CASCADE, null=True, related_name="upload")
    result = models.OneToOneField("Import", models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    answers = models.JSONField(default=dict)  # about its venues
    dry_run = models.BooleanField(default=False)  # its job only finds the plan
    plan = models.JSONField(null=True)  # an Outcome, where a job stopped short of importing

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.options)

    @property
    def is_waiting(self) -> bool:
        """For the user to confirm it."""
        stopped = self.job and self.plan and not self.job.active
        return bool(self.file_id and (not self.job or stopped))

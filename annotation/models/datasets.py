from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from modeling.files.options import ReadOptions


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

    def venues_up_to(self, last_import_id: int) -> "models.QuerySet[Venue]":
        """Those that a run saw, without any that a later import added."""
        return self.venues.exclude(added_by__gt=last_import_id)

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


class _PublishedReviews(models.Manager["Review"]):
    def get_queryset(self) -> "models.QuerySet[Review]":
        return super().get_queryset().filter(source__published=True)


class Import(models.Model):
    """One file's worth of a dataset. Once published, it never changes."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    file = models.OneToOneField("StoredFile", models.CASCADE, related_name="+")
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
        return f"Import {self.pk}"

    @property
    def row_count(self) -> int:
        return (
            self.imported_count
            + self.without_text_count
            + self.duplicate_count
            + self.rejected_count
        )


class Venue(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="venues", db_index=False)
    key = models.TextField()  # the file's venue_id
    name = models.TextField()
    named = models.BooleanField()  # false where `name` only repeats the id
    category = models.TextField(blank=True)
    review_count = models.PositiveIntegerField()
    # Null for the venues of the dataset's first import.
    added_by = models.ForeignKey(Import, models.CASCADE, null=True, related_name="+")

    objects = _PublishedVenues()
    everything = models.Manager["Venue"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="unique_venue")]

    def __str__(self) -> str:
        return self.name


class Review(models.Model):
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

    objects = _PublishedReviews()
    everything = models.Manager["Review"]()

    class Meta:
        indexes = [models.Index(fields=["source"], condition=Q(day__isnull=False), name="dated")]

    def __str__(self) -> str:
        return self.key


class OutsideScores(models.Model):
    """An outside ranker's scores, which make a scheme for this dataset. They never change."""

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

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.options)

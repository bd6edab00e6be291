from django.db import models
from django.urls import reverse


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

    @property
    def notes(self) -> list[str]:
        return [note for source in self.imports.all() for note in source.notes]


class Import(models.Model):
    """One file's worth of a dataset. It never changes."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imports")
    file = models.OneToOneField("StoredFile", models.CASCADE, related_name="+")
    notes = models.JSONField(default=list)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Import {self.pk}"


class Venue(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="venues", db_index=False)
    key = models.TextField()  # the file's venue_id
    name = models.TextField()
    named = models.BooleanField()  # false where `name` only repeats the id
    category = models.TextField(blank=True)
    review_count = models.PositiveIntegerField()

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

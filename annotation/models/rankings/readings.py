from django.db import models


class Reading(models.Model):
    """What a network made of a passage, so that no worker reads it again. Backups leave it out."""

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+", db_index=False)
    key = models.BinaryField(max_length=16)  # a hash of the network and the passage
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="unique_reading")]

    def __str__(self) -> str:
        return f"Reading {self.pk}"

"""Uploads and fitted models. They live in the database, so workers need no shared disk."""

from django.db import models

from modeling.files.options import ReadOptions


class StoredFile(models.Model):
    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="files")
    name = models.CharField(max_length=255)
    options = models.JSONField(default=dict)  # for a file that jobs read again

    def __str__(self) -> str:
        return self.name

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.options)


class FileChunk(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Chunk {self.pk}"

"""What the processes tell each other. None of it is a user's data."""

from django.db import models


class Pulse(models.Model):
    """The last sign of life of the web servers, or of the workers of one queue."""

    name = models.CharField(max_length=10, unique=True)
    at = models.DateTimeField()
    started = models.BooleanField(default=True)  # if not, `at` is when it was first missed

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """A form that a browser sent, and the answer to give if it sends the same again."""

    digest = models.CharField(max_length=64, unique=True)
    browser = models.CharField(max_length=64, db_index=True)  # a keyed hash
    answer = models.BinaryField(null=True)  # encrypted; null while the first is in progress
    lasting = models.BooleanField(default=False)  # it outlives the browser's next submission
    until = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Submission {self.pk}"

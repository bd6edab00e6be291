"""Jobs, and what the processes tell each other."""

from datetime import datetime

from django.db import models


class Job(models.Model):
    """Work for a worker. This row is the truth; a broker message only says to look at it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)

    task = models.CharField(max_length=40)  # see services/operations/queues.py
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    message = models.TextField(default="Waiting for a worker")
    attempts = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)  # of the attempt that may write
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def finished(self) -> bool:
        return self.status == self.Status.FINISHED

    @property
    def seconds(self) -> float | None:
        if self.started_at and self.ended_at:
            return (self.ended_at - self.started_at).total_seconds()
        return None


class Pulse(models.Model):
    """The last sign of life of the web servers, or of the workers of one queue.

    One more row has the time of the last restore.
    """

    RESTORE = "restore"

    name = models.CharField(max_length=10, unique=True)
    at = models.DateTimeField()
    started = models.BooleanField(default=True)  # if not, `at` is when it was first missed

    def __str__(self) -> str:
        return self.name

    @classmethod
    def last_restore(cls) -> datetime | None:
        """What a process remembers by id holds only while this stays the same."""
        return cls.objects.filter(name=cls.RESTORE).values_list("at", flat=True).first()


class Submission(models.Model):
    """A form that a browser sent, and the answer to give if it sends the same again."""

    digest = models.CharField(max_length=64, unique=True)
    browser = models.CharField(max_length=64, db_index=True)  # a keyed hash
    answer = models.BinaryField(null=True)  # encrypted; null while the first is in progress
    lasting = models.BooleanField(default=False)  # it outlives the browser's next submission
    until = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Submission {self.pk}"

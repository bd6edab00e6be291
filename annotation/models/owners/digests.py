from django.db import models
from django.utils import timezone


class Digest(models.Model):
    """One email to one link's address, about the reviews that some additions brought its venue."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"
        SENT = "sent"
        SKIPPED = "skipped", "Not sent"  # and rightly so
        FAILED = "failed"  # the mail server certainly did not take it
        UNSURE = "unsure", "May have been sent"  # so it is never tried again

    MAY_HAVE_ARRIVED = Status.SENDING, Status.SENT, Status.UNSURE

    link = models.ForeignKey("OwnerLink", models.CASCADE, related_name="digests", db_index=False)
    recipient = models.ForeignKey("Recipient", models.CASCADE, related_name="+")
    # Imports, as plain numbers since they may be undone: those after the one, up to the other.
    after = models.BigIntegerField()
    up_to = models.BigIntegerField()
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="digests")
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    message = models.TextField(blank=True)  # why it was not sent
    told = models.JSONField(default=list)  # checksums of the texts that it was about
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["link", "id"], name="digests_by_link")]

    def __str__(self) -> str:
        return f"Digest {self.pk}"

    @classmethod
    def visible(cls) -> "models.QuerySet[Digest]":
        digests = cls.objects.filter(recipient__dataset__published=True)
        return digests.select_related("link__venue", "recipient").defer("told")

from django.conf import settings
from django.db import models
from django.urls import reverse

from annotation.models.fields import new_token


class Recipient(models.Model):
    """An email address. It outlives its links, so that no later file subscribes it again."""

    dataset = models.ForeignKey("Dataset", models.CASCADE, related_name="+", db_index=False)
    email = models.EmailField()  # in lower case
    token = models.CharField(max_length=32, unique=True, default=new_token)  # only unsubscribes
    unsubscribed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "email"], name="unique_recipient")
        ]

    def __str__(self) -> str:
        return f"Recipient {self.pk}"

    @property
    def unsubscribe_link(self) -> str:
        return settings.SAMR_ADDRESS.link(reverse("unsubscribe", args=[self.token]))


class OwnerLink(models.Model):
    """Shows one venue's reviews by the newest ranking of one scheme. Revoking deletes it."""

    venue = models.ForeignKey("Venue", models.CASCADE, related_name="owner_links")
    scheme = models.CharField(max_length=100)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    created_at = models.DateTimeField(auto_now_add=True)
    can_reply = models.BooleanField(
        default=True, help_text="Whether its holder may mark findings handled, and answer."
    )
    recipient = models.ForeignKey(Recipient, models.SET_NULL, null=True, related_name="links")
    told_up_to = models.BigIntegerField(default=0)  # the last import that needs no digest

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Owner link {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("owner", args=[self.token])

    @classmethod
    def visible(cls) -> "models.QuerySet[OwnerLink]":
        return cls.objects.filter(venue__dataset__published=True).select_related(
            "venue__dataset", "recipient"
        )

    @property
    def link(self) -> str:
        return settings.SAMR_ADDRESS.link(self.get_absolute_url())

"""Secrets that grant access, of which only hashes are stored, and attempts to get in."""

from django.conf import settings
from django.db import models


class AdminLink(models.Model):
    """From an admin or the command line. It sets one account's password, once."""

    username = models.CharField(max_length=150)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Admin link {self.pk}"


class ApiToken(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class RecentAttempts(models.Model):
    """One client's attempts at one thing, in Unix times."""

    key = models.CharField(max_length=64, unique=True)
    times = models.JSONField(default=list)
    until = models.FloatField(null=True, db_index=True)  # when the last stops counting

    def __str__(self) -> str:
        return self.key

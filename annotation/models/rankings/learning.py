"""Schemes learned from votes. They refer to no dataset or study, and so outlive both."""

from django.db import models
from django.urls import reverse

from modeling.schemes.learned.names import LearnedName


class LearnedScheme(models.Model):
    """It weighs the reader's answers, so a reader with other columns needs a migration."""

    job = models.OneToOneField("Job", models.CASCADE, related_name="learned_scheme")
    simulated = models.BooleanField(
        default=False, help_text="Learn from simulated votes, and not from people's."
    )
    invented = models.BooleanField(
        default=False, help_text="Learn from votes on invented reviews, and not on real ones."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    preferences = models.JSONField(null=True)  # null if it ranks as `surprise` does
    pairs = models.JSONField(default=list)  # that trained it, each as two wording keys
    report = models.JSONField(null=True)  # a modeling Report

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.naming.label

    def get_absolute_url(self) -> str:
        return reverse("learned-scheme", args=[self.pk])

    @classmethod
    def visible(cls) -> "models.QuerySet[LearnedScheme]":
        return cls.objects.select_related("job").defer("preferences", "pairs")

    @property
    def naming(self) -> LearnedName:
        return LearnedName(self.pk, self.simulated, self.invented)

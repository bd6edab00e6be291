"""Schemes learned from votes. They refer to no dataset or study, and so outlive both."""

from django.db import models
from django.urls import reverse

from modeling.schemes.learned_names import LearnedName


class SurpriseWeights(models.Model):
    """A copy of the weights that `surprise` shipped with when a scheme was learned from it."""

    digest = models.CharField(max_length=64, unique=True)  # SHA-256 of the content
    content = models.BinaryField()  # an .npz file of plain arrays

    def __str__(self) -> str:
        return self.digest


class LearnedScheme(models.Model):
    """Once its job has finished, it never changes."""

    job = models.OneToOneField("Job", models.CASCADE, related_name="learned_scheme")
    simulated = models.BooleanField(
        default=False, help_text="Learn from simulated votes, and not from people's."
    )
    invented = models.BooleanField(
        default=False, help_text="Learn from votes on invented reviews, and not on real ones."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    start = models.ForeignKey(SurpriseWeights, models.PROTECT, null=True, related_name="+")
    taste = models.JSONField(null=True)  # a modeling Taste; null if it ranks as its start does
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
        return cls.objects.select_related("job").defer("taste", "pairs")

    @property
    def naming(self) -> LearnedName:
        return LearnedName(self.pk, self.simulated, self.invented)

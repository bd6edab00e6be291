from django.db import models


class Correlations(models.Model):
    """Spearman's ρ between two of a run's rankings, for every venue.

    The rankings' rows give the same, but take seconds to read at half a million reviews.
    """

    run = models.ForeignKey("Run", models.CASCADE, related_name="correlations", db_index=False)
    # The two schemes, in sorted order.
    first = models.CharField(max_length=100)
    second = models.CharField(max_length=100)
    venues = models.BinaryField()  # see services/rankings/disagreement.py

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "first", "second"], name="unique_correlations")
        ]

    def __str__(self) -> str:
        return f"{self.first} and {self.second}"

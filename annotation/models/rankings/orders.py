from django.db import models


class RowOrder(models.Model):
    """What lists filter and sort a dataset's rows by. See services/rankings/orders.py."""

    scored_count = models.PositiveIntegerField()
    kind_values = models.JSONField()  # each a Kind
    # The rest are .npy arrays.
    venues = models.BinaryField()  # primary keys, ascending
    sizes = models.BinaryField()  # the rows of each
    # One value for each row, by venue.
    kinds = models.BinaryField()  # a place in `kind_values`
    files = models.BinaryField()  # the import that brought the review
    days = models.BinaryField()  # its day's ordinal, or 0
    reviews = models.BinaryField()
    by_score = models.BinaryField()  # places in those, from the highest score to none

    class Meta:
        abstract = True


class RankingOrder(RowOrder):
    """Within a venue, the rows are in rank order."""

    ranking = models.OneToOneField(
        "Ranking", models.CASCADE, primary_key=True, related_name="order"
    )

    def __str__(self) -> str:
        return f"Order of ranking {self.pk}"


class JudgedOrder(RowOrder):
    """Of the judged reviews that stood after an import. Only a dataset's latest is kept."""

    up_to = models.OneToOneField("Import", models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"Order after import {self.pk}"

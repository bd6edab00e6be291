from typing import Any

from django.db import models


class TermsField(models.TextField):
    def db_type(self, connection: Any) -> str:
        return "tsvector" if connection.vendor == "postgresql" else "text"


class ReviewTerms(models.Model):
    """What a search finds a review by. Backups leave it out.

    Its migration adds the full-text index: GIN on PostgreSQL, and on SQLite an FTS5 table that
    triggers keep in step. SQLite drops those triggers if this table is ever altered.
    """

    review = models.OneToOneField(
        "Review", models.CASCADE, primary_key=True, related_name="+", db_constraint=False
    )
    terms = TermsField()

    def __str__(self) -> str:
        return f"Terms of review {self.pk}"

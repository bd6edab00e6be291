from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import annotation.models.datasets.search

_INDEX = {
    "postgresql": ["CREATE INDEX review_search ON annotation_reviewterms USING gin (terms)"],
    "sqlite": [
        "CREATE VIRTUAL TABLE review_search USING fts5(terms, content='', columnsize=0, tokenize=ascii)",
        """CREATE TRIGGER review_terms_added AFTER INSERT ON annotation_reviewterms BEGIN
            INSERT INTO review_search (rowid, terms) VALUES (new.review_id, new.terms);
        END""",
        """CREATE TRIGGER review_terms_removed AFTER DELETE ON annotation_reviewterms BEGIN
            INSERT INTO review_search (review_search, rowid, terms)
            VALUES ('delete', old.review_id, old.terms);
        END""",
    ],
}


def add_index(apps: Any, schema_editor: Any) -> None:
    for statement in _INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def drop_index(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":
        for part in (
            "TRIGGER review_terms_added",
            "TRIGGER review_terms_removed",
            "TABLE review_search",
        ):
            schema_editor.execute(f"DROP {part}")


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0026_values_of_old_evaluations"),
    ]

    operations = [
        migrations.CreateModel(
            name="ReviewTerms",
            fields=[
                (
                    "review",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.review",
                    ),
                ),
                ("terms", annotation.models.datasets.search.TermsField()),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="unindexed_after",
            field=models.BigIntegerField(default=0, null=True),
        ),
        migrations.RunPython(add_index, drop_index),
    ]

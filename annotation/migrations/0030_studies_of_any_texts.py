"""A study keeps its own copy of its texts, and its run moves to a table beside the runs."""

from collections.abc import Callable
from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

_ROWS_A_QUERY = 900


def hand_over(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    for study in apps.get_model("annotation", "Study").objects.select_related("run__dataset"):
        dataset = study.run.dataset
        kept = "run_id", "venues", "pairs_per_venue", "min_reviews", "mean_spearman"
        apps.get_model("annotation", "StudySource").objects.create(
            study=study, dataset=dataset, **{name: getattr(study, name) for name in kept}
        )
        study.invented, study.published = dataset.invented, dataset.published
        study.save(update_fields=["invented", "published"])

        # These three columns still hold the ids of a venue and two reviews.
        pairs = list(study.pairs.values_list("group", "text_a", "text_b", "pk"))
        groups = _copies(apps, study, "Venue", "PairGroup", {pair[0] for pair in pairs}, _group)
        reviews = {review for pair in pairs for review in pair[1:3]}
        texts = _copies(apps, study, "Review", "Text", reviews, _text)
        with connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE annotation_pair SET group_id = %s, text_a_id = %s, text_b_id = %s "
                "WHERE id = %s",
                [(groups[venue], texts[a], texts[b], pk) for venue, a, b, pk in pairs],
            )
    if connection.vendor == "postgresql":
        connection.check_constraints()  # it alters no table while checks of its rows are pending


def _copies(
    apps: Any, study: Any, old: Any, new: Any, ids: Any, fields_of: Callable[[Any], dict[str, str]]
) -> dict[int, int]:
    """The id of each row's copy."""
    old, new, ids = (
        apps.get_model("annotation", old),
        apps.get_model("annotation", new),
        sorted(ids),
    )
    copies: dict[int, int] = {}
    for start in range(0, len(ids), _ROWS_A_QUERY):
        rows = list(old._base_manager.filter(pk__in=ids[start : start + _ROWS_A_QUERY]))
        made = new.objects.bulk_create(new(study=study, **fields_of(row)) for row in rows)
        copies.update((row.pk, copy.pk) for row, copy in zip(rows, made, strict=True))
    return copies


def _group(venue: Any) -> dict[str, str]:
    told_apart = venue.is_branch and venue.address not in ("", venue.name)
    label = f"{venue.name}, {venue.address}" if told_apart else venue.name
    return {"key": venue.key, "label": label, "heading": venue.name, "category": venue.category}


def _text(review: Any) -> dict[str, str]:
    return {"key": review.key, "text": review.text}


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0029_learned_preferences"),
    ]

    operations = [
        migrations.RenameField("check", "venue_name", "heading"),
        migrations.RenameField("pair", "venue", "group"),
        migrations.RenameField("pair", "review_a", "text_a"),
        migrations.RenameField("pair", "review_b", "text_b"),
        migrations.AddField(
            model_name="check",
            name="context",
            field=models.TextField(blank=True, max_length=20000),
        ),
        migrations.AddField(
            model_name="study",
            name="file_name",
            field=models.CharField(blank=True, max_length=255),
        ),
        migrations.AddField(
            model_name="study",
            name="group_noun",
            field=models.CharField(default="venue", max_length=30),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="study",
            name="invented",
            field=models.BooleanField(
                default=False,
                help_text="The texts are made up, and are marked so wherever they show.",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="markdown",
            field=models.BooleanField(
                default=False,
                help_text="Lists, emphasis, tables and code. HTML, links and images stay plain text.",
                verbose_name="show the texts as Markdown",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="more_questions",
            field=models.TextField(
                blank=True,
                help_text="Up to four, one a line. Each gets its own results. The first question decides.",
                verbose_name="further questions",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="noun",
            field=models.CharField(
                default="review",
                help_text="As in “First answer”: summary, translation, dish.",
                max_length=30,
                verbose_name="word for a text",
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="study",
            name="published",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="vote",
            name="more_answers",
            field=models.CharField(blank=True, db_default="", max_length=4),
        ),
        migrations.AlterField(
            model_name="check",
            name="expected",
            field=models.TextField(max_length=20000, verbose_name="the text to choose"),
        ),
        migrations.AlterField(
            model_name="check",
            name="heading",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AlterField(
            model_name="check",
            name="other",
            field=models.TextField(max_length=20000, verbose_name="the other text"),
        ),
        migrations.AlterField(
            model_name="pair",
            name="rank_gap",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="pair",
            name="spearman",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="study",
            name="instructions",
            field=models.TextField(blank=True, help_text="One step a line.", max_length=5000),
        ),
        migrations.AlterField(
            model_name="study",
            name="question",
            field=models.CharField(max_length=200),
        ),
        migrations.CreateModel(
            name="PairGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("label", models.TextField()),
                ("heading", models.TextField(blank=True)),
                ("category", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="groups",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.AlterField(
            model_name="pair",
            name="group",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotation.pairgroup",
            ),
        ),
        migrations.CreateModel(
            name="StudySource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pairing",
                    models.CharField(
                        choices=[
                            ("opposed", "Two that the schemes order oppositely"),
                            ("top", "Each scheme’s top one"),
                        ],
                        default="opposed",
                        max_length=10,
                        verbose_name="kind of pair",
                    ),
                ),
                (
                    "venues",
                    models.IntegerField(
                        default=30,
                        help_text="How many venues to take for each two schemes.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "pairs_per_venue",
                    models.IntegerField(
                        default=3,
                        help_text="How many pairs to take from each venue.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                    ),
                ),
                (
                    "min_reviews",
                    models.IntegerField(
                        default=15,
                        help_text="Venues with fewer reviews than this are left out.",
                        validators=[
                            django.core.validators.MinValueValidator(2),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="minimum reviews",
                    ),
                ),
                ("mean_spearman", models.FloatField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "item_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.itemrun",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.run",
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="source",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Text",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="texts",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="pair",
            name="context",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotation.text",
            ),
        ),
        migrations.AlterField(
            model_name="pair",
            name="text_a",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotation.text",
            ),
        ),
        migrations.AlterField(
            model_name="pair",
            name="text_b",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="annotation.text",
            ),
        ),
        migrations.RunPython(hand_over),
        migrations.RemoveField(
            model_name="study",
            name="mean_spearman",
        ),
        migrations.RemoveField(
            model_name="study",
            name="min_reviews",
        ),
        migrations.RemoveField(
            model_name="study",
            name="pairs_per_venue",
        ),
        migrations.RemoveField(
            model_name="study",
            name="run",
        ),
        migrations.RemoveField(
            model_name="study",
            name="venues",
        ),
    ]

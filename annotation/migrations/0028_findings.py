import django.db.models.deletion
from django.db import migrations, models
from django.db.migrations.state import StateApps


def want_findings(apps: StateApps, _: object) -> None:
    """A worker then reads each dataset that is stored already."""
    overview = apps.get_model("annotation", "Overview")
    datasets = apps.get_model("annotation", "Dataset").objects.filter(published=True)
    overview.objects.bulk_create(overview(dataset=dataset) for dataset in datasets.order_by("pk"))


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0027_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="VenueReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_day", models.DateField(null=True)),
                ("stars", models.FloatField(null=True)),
                ("shares", models.JSONField()),
                ("verdicts", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Overview",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("up_to", models.BigIntegerField(default=0)),
                ("aspects", models.JSONField(default=list)),
                ("shared_themes", models.JSONField(default=list)),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="overview",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="overview",
                        to="annotation.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReportContent",
            fields=[
                (
                    "report",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="content",
                        serialize=False,
                        to="annotation.venuereport",
                    ),
                ),
                ("concerns", models.BinaryField()),
                ("page", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredFinding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("subject", models.TextField()),
                ("direction", models.CharField(max_length=10)),
                ("since", models.DateField(null=True)),
                ("until", models.DateField(null=True)),
                ("review_keys", models.JSONField()),
                ("content", models.JSONField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "ended_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="annotation.venuereport",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="JudgedReview",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(null=True)),
                ("score", models.FloatField(null=True)),
                ("reasons", models.TextField(blank=True)),
                ("polarity", models.TextField(blank=True)),
                ("notable", models.BooleanField(null=True)),
                ("incident", models.TextField(blank=True)),
                ("unread", models.BooleanField()),
                ("passage", models.TextField(blank=True)),
                ("record", models.BinaryField()),
                (
                    "added_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "review",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="judged",
                        to="annotation.review",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
                (
                    "venue",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.venue",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["venue", "source"], name="judged_by_venue"),
                    models.Index(
                        models.F("dataset"),
                        models.Func("score", template="-%(expressions)s"),
                        models.F("id"),
                        models.F("notable"),
                        models.F("polarity"),
                        models.F("reasons"),
                        models.F("day"),
                        models.F("venue"),
                        models.F("review"),
                        models.F("source"),
                        models.F("added_by"),
                        name="judged_by_score",
                    ),
                    models.Index(
                        condition=models.Q(("incident__gt", "")),
                        fields=[
                            "dataset",
                            "venue",
                            "incident",
                            "added_by",
                            "day",
                            "review",
                            "source",
                        ],
                        name="judged_incidents",
                    ),
                    models.Index(
                        condition=models.Q(("unread", True)),
                        fields=["dataset", "venue"],
                        name="judged_unread",
                    ),
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="venuereport",
            constraint=models.UniqueConstraint(fields=("venue", "source"), name="unique_report"),
        ),
        migrations.RunPython(want_findings, migrations.RunPython.noop),
    ]

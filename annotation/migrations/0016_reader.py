import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0015_rating_scale"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.BinaryField(max_length=16)),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.RemoveField(
            model_name="learnedscheme",
            name="start",
        ),
        migrations.AddField(
            model_name="rankedreview",
            name="incident",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="rankedreview",
            name="unread",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="shared_up_to",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="rankedreview",
            index=models.Index(
                condition=models.Q(("incident__gt", "")),
                fields=["ranking", "venue"],
                name="incidents",
            ),
        ),
        migrations.AddIndex(
            model_name="rankedreview",
            index=models.Index(
                condition=models.Q(("unread", True)), fields=["ranking", "venue"], name="unread"
            ),
        ),
        migrations.AddField(
            model_name="reading",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.dataset",
            ),
        ),
        migrations.DeleteModel(
            name="SurpriseWeights",
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.UniqueConstraint(fields=("dataset", "key"), name="unique_reading"),
        ),
    ]

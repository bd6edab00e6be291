import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0030_studies_of_any_texts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Judge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("verdicts", models.JSONField(default=list)),
                ("pair_count", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="study",
            name="adaptive",
            field=models.BooleanField(
                blank=True,
                choices=[(None, "Automatic"), (True, "Adaptive"), (False, "Even")],
                help_text="Adaptive serves the match-ups that decide which is best. Even serves all alike, which ranks the rest better. Automatic is adaptive if three or more are compared and the study stops at its verdict.",
                null=True,
                verbose_name="sampling",
                default=False,  # for the studies that exist
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="study",
            name="focus",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="study",
            name="next_look",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(
                fields=["study", "scheme_a", "scheme_b", "taken", "turn"], name="pairs_of_a_matchup"
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="judges",
                to="annotation.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="unique_judge"),
        ),
    ]

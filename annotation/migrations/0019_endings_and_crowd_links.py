import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0018_operations_and_deleted_runs"),
    ]

    operations = [
        migrations.RenameField(
            model_name="annotator",
            old_name="finished_at",
            new_name="ended_at",
        ),
        migrations.AddField(
            model_name="annotator",
            name="ending",
            field=models.CharField(
                blank=True,
                choices=[
                    ("done", "answered every pair"),
                    ("no_pairs", "no pairs were left"),
                    ("closed", "voting closed"),
                    ("removed", "excluded or revoked"),
                    ("left", "chose to stop"),
                    ("timed_out", "timed out"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="annotator",
            name="joined_by_link",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="annotator",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("completed", "Completed"),
                    ("failed_checks", "Failed checks"),
                    ("cut_short", "Cut short"),
                    ("no_votes", "No votes"),
                ],
                max_length=15,
            ),
        ),
        migrations.AddField(
            model_name="annotator",
            name="remarks",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="invitation",
            name="crowd",
            field=models.BooleanField(
                default=False, help_text="It lets in only people who come with a participant id."
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="cut_short_code",
            field=models.CharField(
                default="CUTSHORT",
                help_text="For people who voted, but stopped or were stopped before the end.",
                max_length=100,
                verbose_name="code for work cut short",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="failed_checks_code",
            field=models.CharField(
                default="FAILEDCHECKS",
                help_text="For two failed attention checks, or one in a study of under 5 minutes.",
                max_length=100,
                verbose_name="code for failed checks",
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="cap",
            field=models.IntegerField(
                blank=True,
                help_text="Who may take part by it. Leave it empty for no limit.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1000000),
                ],
                verbose_name="most people",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="completion_code",
            field=models.CharField(
                blank=True, help_text="Shown only to people who complete the study.", max_length=100
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="completion_url",
            field=models.CharField(
                blank=True,
                help_text="Where to send people who complete it, such as Prolific’s completion URL.",
                max_length=500,
                validators=[django.core.validators.URLValidator(["http", "https"])],
                verbose_name="completion address",
            ),
        ),
        migrations.AlterField(
            model_name="study",
            name="lease_minutes",
            field=models.IntegerField(
                default=5,
                help_text="After this long without an answer, a person’s pair, or their place on a full link, may go to someone else.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1440),
                ],
                verbose_name="minutes to hold a place",
            ),
        ),
    ]

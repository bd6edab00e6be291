import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotation.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0023_job_kinds_in_code"),
    ]

    operations = [
        # Links that are out there stay read-only.
        migrations.AddField("ownerlink", "can_reply", models.BooleanField(default=False)),
        migrations.AlterField(
            model_name="ownerlink",
            name="can_reply",
            field=models.BooleanField(
                default=True, help_text="Whether its holder may mark findings handled, and answer."
            ),
        ),
        migrations.CreateModel(
            name="Recipient",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.fields.new_token, max_length=32, unique=True
                    ),
                ),
                ("unsubscribed_at", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="ownerlink",
            name="recipient",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="links",
                to="annotation.recipient",
            ),
        ),
        migrations.CreateModel(
            name="HandledMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("review_key", models.TextField()),
                ("subject", models.TextField()),
                ("note", models.CharField(blank=True, max_length=500)),
                ("account", models.CharField(blank=True, max_length=150)),
                ("marked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("dataset", "review_key", "subject"), name="unique_handled_mark"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="OwnerAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("review_key", models.TextField()),
                (
                    "answer",
                    models.CharField(
                        choices=[("news", "News to me"), ("knew", "Knew it")], max_length=4
                    ),
                ),
                ("answered_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("dataset", "review_key"), name="unique_owner_answer"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="recipient",
            constraint=models.UniqueConstraint(
                fields=("dataset", "email"), name="unique_recipient"
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0009_reading_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="adminlink",
            name="username",
            field=models.CharField(default="admin", max_length=150),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="apitoken",
            name="read_only",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="RecentAttempts",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("times", models.JSONField(default=list)),
                ("until", models.FloatField(db_index=True, null=True)),
            ],
        ),
    ]

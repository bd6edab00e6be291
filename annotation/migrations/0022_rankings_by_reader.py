from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0021_opinion_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="ranking",
            name="by_reader",
            field=models.BooleanField(default=False),
        ),
    ]

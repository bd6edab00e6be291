from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0014_describe_old_venues"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="rating_scale",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]

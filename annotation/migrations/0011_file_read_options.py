from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0010_roles"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedfile",
            name="options",
            field=models.JSONField(default=dict),
        ),
    ]

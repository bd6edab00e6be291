from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0034_list_orders"),
    ]

    operations = [
        migrations.AddField(
            model_name="overview",
            name="record_format",
            field=models.PositiveSmallIntegerField(default=1),
        ),
    ]

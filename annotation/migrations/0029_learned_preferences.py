from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "0028_findings")]

    operations = [migrations.RenameField("learnedscheme", "taste", "preferences")]

import re
from typing import Any

from django.db import migrations


def fill_counts(apps: Any, schema_editor: Any) -> None:
    """Release 0.1.0 had one import a dataset, and counted the rows it skipped only in its notes."""
    for source in apps.get_model("annotation", "Import").objects.select_related("dataset"):
        notes = " ".join(source.notes).replace(",", "")
        for field, noun in [("without_text_count", "row"), ("duplicate_count", "exact duplicate")]:
            if found := re.search(rf"Skipped (\d+) {noun}", notes):
                setattr(source, field, int(found[1]))
        source.imported_count = source.dataset.review_count
        source.created_at = source.dataset.created_at
        source.save()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0007_uploads_and_additions")]

    operations = [migrations.RunPython(fill_counts, migrations.RunPython.noop)]

from importlib import import_module

from django.apps import apps

from annotation.models import Import
from annotation.services.datasets.datasets import import_dataset


def test_an_import_of_release_0_1_0_gets_its_counts_from_its_notes(db):
    dataset = import_dataset(file_name="a.csv", content=b"text\nsoup\ntea\n")
    notes = ["Skipped 1,200 rows without text.", "Skipped 1 exact duplicate of an earlier row."]
    Import.objects.update(notes=notes, imported_count=0)

    import_module("annotation.migrations.0008_account_for_old_imports").fill_counts(apps, None)

    source = Import.objects.get()
    assert (source.imported_count, source.without_text_count, source.duplicate_count) == (
        2,
        1200,
        1,
    )
    assert source.created_at == dataset.created_at

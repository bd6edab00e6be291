from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import OperationalError
from django.utils import timezone

from annotation.models import Dataset, Review
from annotation.services.datasets import datasets, import_rows
from annotation.services.operations.files import store_file, stream_file
from tests.support.steps import vote_for
from tests.support.uploads import stored_models


def test_an_import_that_fails_while_writing_leaves_nothing(db, monkeypatch):
    insert = import_rows.insert_rows

    def fill_the_disk(model, *arguments, **options):
        insert(model, *arguments, **options)
        if model is Review:
            assert not Dataset.visible().exists()
            raise OperationalError("database or disk is full")

    monkeypatch.setattr(import_rows, "insert_rows", fill_the_disk)

    with pytest.raises(OperationalError):
        datasets.import_dataset(file_name="a.csv", content=b"text\nsoup\n")

    assert stored_models() == []


def test_deleting_a_dataset_removes_all_of_it_and_no_other(study):
    vote_for(study, "abababab")
    other = datasets.import_dataset(file_name="other.csv", content=b"text\nsoup\n")

    datasets.delete_dataset(study.source.dataset)

    assert list(Review.objects.values_list("text", flat=True)) == ["soup"]
    datasets.delete_dataset(other)
    assert stored_models() == []


def test_only_old_hidden_datasets_are_swept_away(dataset):
    Dataset.objects.create(name="abandoned")
    Dataset.objects.update(created_at=timezone.now() - timedelta(days=1))
    Dataset.objects.create(name="importing")

    datasets.delete_abandoned_datasets()

    assert {kept.name for kept in Dataset.objects.all()} == {"street", "importing"}


def test_a_stored_file_of_several_chunks_comes_back_whole(dataset):
    content = bytes(range(251)) * 10_000

    assert b"".join(stream_file(store_file(dataset, "big", content))) == content


def test_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)

    assert "No changes detected" in capsys.readouterr().out

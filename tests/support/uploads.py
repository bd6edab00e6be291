"""Uploading, as the pages and the API do it."""

from django.apps import apps

from annotation.models import Review
from annotation.services.datasets import imports
from annotation.services.datasets.additions.venue_matching import NO_ANSWERS
from modeling.files.options import ReadOptions


def send(content, dataset=None, answers=NO_ANSWERS, **options):
    chosen = ReadOptions(**options)
    upload = imports.receive_upload(file_name="sent.csv", content=content, dataset=dataset)
    preview = imports.preview_file(content, chosen, dataset, answers)
    imports.start_import(upload, chosen, preview, answers)
    if dataset:
        dataset.refresh_from_db()
    return upload


def plan_of(content, dataset, answers=NO_ANSWERS, **options):
    return imports.preview_file(content, ReadOptions(**options), dataset, answers).plan


def contents(dataset):
    """Each venue's texts, by its name and address. Checks the stored counts on the way."""
    dataset.refresh_from_db()
    venues = list(dataset.current_venues())
    texts = {one: sorted(one.reviews.values_list("text", flat=True)) for one in venues}
    assert [one.review_count for one in venues] == list(map(len, texts.values()))
    keys = list(Review.objects.filter(source__dataset=dataset).values_list("key", flat=True))
    assert len(set(keys)) == len(keys) == dataset.review_count == sum(map(len, texts.values()))
    assert len({one.full_name for one in venues}) == len(venues) == dataset.venue_count
    return {venue.full_name: some for venue, some in texts.items()}


def stored_models():
    models = apps.get_app_config("annotation").get_models()
    return [model.__name__ for model in models if model._base_manager.exists()]

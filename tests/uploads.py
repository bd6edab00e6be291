"""Uploading, as the pages and the API do it."""

from django.apps import apps

from annotation.services import imports
from modeling.files.options import ReadOptions


def send(content, dataset=None, **options):
    chosen = ReadOptions(**options)
    upload = imports.receive_upload(file_name="sent.csv", content=content, dataset=dataset)
    imports.start_import(upload, chosen, imports.preview_file(content, chosen, dataset))
    return upload


def stored_models():
    models = apps.get_app_config("annotation").get_models()
    return [model.__name__ for model in models if model._base_manager.exists()]

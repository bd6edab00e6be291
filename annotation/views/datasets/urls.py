from django.urls import path

from annotation.views.datasets import dataset_venues, datasets, uploads

urlpatterns = [
    path("", datasets.dataset_list, name="datasets"),
    path("datasets/<int:pk>/runs/", datasets.dataset_runs, name="dataset-runs"),
    path("datasets/<int:pk>/delete/", datasets.dataset_delete, name="dataset-delete"),
    path("datasets/<int:pk>/files/", uploads.dataset_files, name="dataset-files"),
    path("imports/<int:pk>/undo/", uploads.import_undo, name="import-undo"),
    path("datasets/<int:pk>/venues/", dataset_venues.dataset_venues, name="dataset-venues"),
    path("datasets/<int:pk>/merge/", dataset_venues.venues_merge, name="venues-merge"),
    path("venues/<int:pk>/edit/", dataset_venues.venue_edit, name="venue-edit"),
    path("uploads/<int:pk>/", uploads.upload_detail, name="upload"),
    path("uploads/<int:pk>/cancel/", uploads.upload_cancel, name="upload-cancel"),
]

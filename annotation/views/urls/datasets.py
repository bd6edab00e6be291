from django.urls import path

from annotation.views import (
    dataset_venues,
    datasets,
    deleting,
    outside_scores,
    owners,
    reading,
    uploads,
)

urlpatterns = [
    path("", datasets.dataset_list, name="datasets"),
    path("datasets/<int:pk>/", datasets.dataset_detail, name="dataset"),
    path("datasets/<int:pk>/delete/", datasets.dataset_delete, name="dataset-delete"),
    path("datasets/<int:pk>/files/", uploads.dataset_files, name="dataset-files"),
    path("imports/<int:pk>/undo/", uploads.import_undo, name="import-undo"),
    path("datasets/<int:pk>/venues/", dataset_venues.dataset_venues, name="dataset-venues"),
    path("datasets/<int:pk>/merge/", dataset_venues.venues_merge, name="venues-merge"),
    path("venues/<int:pk>/edit/", dataset_venues.venue_edit, name="venue-edit"),
    path("uploads/<int:pk>/", uploads.upload_detail, name="upload"),
    path("uploads/<int:pk>/cancel/", uploads.upload_cancel, name="upload-cancel"),
    path("datasets/<int:pk>/scores/", outside_scores.outside_scores, name="outside-scores"),
    path("outside-scores/<int:pk>/delete/", deleting.scores_delete, name="scores-delete"),
    path("datasets/<int:pk>/read/", reading.read_first, name="read-first"),
    path("venues/<int:pk>/", reading.read_venue, name="read-venue"),
    path("venues/<int:pk>/links/", reading.owner_link_create, name="owner-link-create"),
    path("owner-links/<int:pk>/revoke/", reading.owner_link_revoke, name="owner-link-revoke"),
    path("owner/<slug:token>/", owners.owner_page, name="owner"),
    path("owner/<slug:token>/reviews.csv", owners.owner_download, name="owner-download"),
]

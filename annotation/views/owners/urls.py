from django.urls import path

from annotation.views.owners import group, links, venues

urlpatterns = [
    path("datasets/<int:pk>/", group.group_page, name="dataset"),
    path("datasets/<int:pk>/report.html", group.group_report, name="group-report"),
    path("datasets/<int:pk>/findings/start/", group.findings_start, name="findings-start"),
    path("datasets/<int:pk>/findings/stop/", group.findings_stop, name="findings-stop"),
    path("datasets/<int:pk>/read/", group.dataset_reviews, name="read-first"),
    path("venues/<int:pk>/", venues.venue_page, name="read-venue"),
    path("venues/<int:pk>/reviews.csv", venues.venue_download, name="venue-download"),
    path("venues/<int:pk>/links/", links.owner_link_create, name="owner-link-create"),
    path("owner-links/<int:pk>/revoke/", links.owner_link_revoke, name="owner-link-revoke"),
    path("owner/<slug:token>/", venues.owner_page, name="owner"),
    path("owner/<slug:token>/reviews.csv", venues.owner_download, name="owner-download"),
]

from django.urls import path

from annotation.views.owners import links, owners, reading

urlpatterns = [
    path("datasets/<int:pk>/read/", reading.read_first, name="read-first"),
    path("venues/<int:pk>/", reading.read_venue, name="read-venue"),
    path("venues/<int:pk>/links/", links.owner_link_create, name="owner-link-create"),
    path("owner-links/<int:pk>/revoke/", links.owner_link_revoke, name="owner-link-revoke"),
    path("owner/<slug:token>/", owners.owner_page, name="owner"),
    path("owner/<slug:token>/reviews.csv", owners.owner_download, name="owner-download"),
]

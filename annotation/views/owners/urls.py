from django.urls import path

from annotation.views.owners import follow_up, group, links, venues

urlpatterns = [
    path("datasets/<int:pk>/", group.group_page, name="dataset"),
    path("datasets/<int:pk>/report.html", group.group_report, name="group-report"),
    path("datasets/<int:pk>/findings/start/", group.findings_start, name="findings-start"),
    path("datasets/<int:pk>/findings/stop/", group.findings_stop, name="findings-stop"),
    path("datasets/<int:pk>/read/", group.dataset_reviews, name="read-first"),
    path("venues/<int:pk>/", venues.venue_page, name="read-venue"),
    path("venues/<int:pk>/reviews.csv", venues.venue_download, name="venue-download"),
    path("venues/<int:pk>/links/", links.venue_links, name="owner-link-create"),
    path("datasets/<int:pk>/owners/", links.owners_page, name="owners"),
    path("datasets/<int:pk>/owners/links/", links.all_links_create, name="owner-links-create"),
    path("datasets/<int:pk>/owners/allow/", links.all_links_allow, name="owner-links-allow"),
    path("datasets/<int:pk>/owners/retry/", links.digests_retry, name="digests-retry"),
    path("venues/<int:pk>/handled/", follow_up.analyst_mark, name="venue-mark"),
    path("owner/<slug:token>/handled/", follow_up.owner_mark, name="owner-mark"),
    path("owner/<slug:token>/answer/", follow_up.owner_answer, name="owner-answer"),
    path("unsubscribe/<slug:token>/", follow_up.unsubscribe, name="unsubscribe"),
    path("owner-links/<int:pk>/", links.owner_link_change, name="owner-link-change"),
    path("owner-links/<int:pk>/digest/", links.digest_preview, name="digest-preview"),
    path("datasets/<int:pk>/handled/", follow_up.handled_page, name="handled"),
    path("datasets/<int:pk>/handled/backlog/", follow_up.backlog_mark, name="backlog-mark"),
    path("datasets/<int:pk>/handled/undo/", follow_up.marking_undo, name="marking-undo"),
    path("owner-links/<int:pk>/revoke/", links.owner_link_revoke, name="owner-link-revoke"),
    path("owner/<slug:token>/", venues.owner_page, name="owner"),
    path("owner/<slug:token>/reviews.csv", venues.owner_download, name="owner-download"),
]

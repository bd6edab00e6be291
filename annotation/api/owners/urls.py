from django.urls import re_path
from rest_framework.routers import SimpleRouter

from annotation.api.common.rows import row_routes
from annotation.api.owners import findings, links

router = SimpleRouter()
router.register("owner-links", links.OwnerLinkViewSet)

urlpatterns = [
    *router.urls,
    re_path(
        r"^datasets/(?P<id>[0-9]+)/overview/$", findings.OverviewView.as_view(), name="overview"
    ),
    *row_routes("datasets", "findings", findings.FindingList, findings.FindingExport),
]

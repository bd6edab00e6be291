from django.urls import re_path
from rest_framework.routers import SimpleRouter

from annotation.api.common.streaming import export_route, row_routes
from annotation.api.owners import findings, follow_up, links

router = SimpleRouter()
router.register("owner-links", links.OwnerLinkViewSet)
router.register("digests", links.DigestViewSet)
router.register("handled-marks", follow_up.HandledMarkViewSet)
router.register("owner-answers", follow_up.OwnerAnswerViewSet, "owneranswer")

urlpatterns = [
    *router.urls,
    re_path(
        r"^datasets/(?P<id>[0-9]+)/overview/$", findings.OverviewView.as_view(), name="overview"
    ),
    *row_routes("datasets", "findings", findings.FindingList, findings.FindingExport),
    export_route("datasets", "links", links.LinkExport),
    *row_routes("datasets", "grades", follow_up.GradeList, follow_up.GradeExport),
]

from rest_framework.routers import SimpleRouter

from annotation.api.common.streaming import export_route, row_routes
from annotation.api.studies import annotators, judges, people, rows, setup

router = SimpleRouter()
router.register("annotators", annotators.AnnotatorViewSet)
router.register("invitations", setup.InvitationViewSet)
router.register("checks", setup.CheckViewSet)
router.register("judges", judges.JudgeViewSet)
router.register("study-events", people.EventViewSet)

urlpatterns = [
    *router.urls,
    export_route("judges", "verdicts", judges.VerdictExport),
    *row_routes("studies", "pairs", rows.PairList, rows.PairExport),
    *row_routes("studies", "votes", rows.VoteList, rows.VoteExport),
    *row_routes("studies", "people", people.PersonList, people.PersonExport),
]

from rest_framework.routers import SimpleRouter

from annotation.api.common.rows import row_routes
from annotation.api.studies import annotators, people, studies, study_rows, study_setup

router = SimpleRouter()
router.register("studies", studies.StudyViewSet)
router.register("annotators", annotators.AnnotatorViewSet)
router.register("invitations", study_setup.InvitationViewSet)
router.register("checks", study_setup.CheckViewSet)
router.register("study-events", people.EventViewSet)

urlpatterns = [
    *router.urls,
    *row_routes("studies", "pairs", study_rows.PairList, study_rows.PairExport),
    *row_routes("studies", "votes", study_rows.VoteList, study_rows.VoteExport),
    *row_routes("studies", "people", people.PersonList, people.PersonExport),
]

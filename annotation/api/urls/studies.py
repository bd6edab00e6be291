from rest_framework.routers import SimpleRouter

from annotation.api import annotators, studies, study_rows
from annotation.api.urls.rows import row_routes

router = SimpleRouter()
router.register("studies", studies.StudyViewSet)
router.register("annotators", annotators.AnnotatorViewSet)

urlpatterns = [
    *router.urls,
    *row_routes("studies", "pairs", study_rows.PairList, study_rows.PairExport),
    *row_routes("studies", "votes", study_rows.VoteList, study_rows.VoteExport),
]

from rest_framework.routers import SimpleRouter

from annotation.api.common.streaming import export_route, row_routes
from annotation.api.operations import jobs
from annotation.api.rankings import (
    disagreement,
    evaluations,
    items,
    learning,
    opinions,
    rankings,
    runs,
    schemes,
    studies,
)
from annotation.api.rankings.reports import report_routes

router = SimpleRouter()
router.register("schemes", schemes.SchemeViewSet, basename="scheme")
router.register("outside-scores", schemes.OutsideScoresViewSet)
router.register("learned-schemes", learning.LearnedSchemeViewSet, "learned-scheme")
router.register("runs", runs.RunViewSet)
router.register("topics", runs.TopicViewSet)
router.register("evaluations", evaluations.EvaluationViewSet)
router.register("item-runs", items.ItemRunViewSet)
router.register("opinion-runs", opinions.OpinionRunViewSet)
router.register("studies", studies.StudyViewSet)
router.register("jobs", jobs.JobViewSet)

urlpatterns = [
    *router.urls,
    *report_routes(),
    export_route("evaluations", "mixed", evaluations.MixedExport),
    *row_routes("runs", "rankings", rankings.RankingList, rankings.RankingExport),
    *row_routes(
        "runs", "disagreement", disagreement.DisagreementList, disagreement.DisagreementExport
    ),
    *row_routes("runs", "side-by-side", disagreement.SideBySideList, disagreement.SideBySideExport),
    *row_routes("item-runs", "items", items.ItemList, items.ItemExport),
    *row_routes("opinion-runs", "opinions", opinions.OpinionList, opinions.OpinionExport),
]

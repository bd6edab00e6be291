from rest_framework.routers import SimpleRouter

from annotation.api import evaluations, items, jobs, opinions, rankings, runs
from annotation.api.urls.rows import row_routes

router = SimpleRouter()
router.register("runs", runs.RunViewSet)
router.register("topics", runs.TopicViewSet)
router.register("evaluations", evaluations.EvaluationViewSet)
router.register("item-runs", items.ItemRunViewSet)
router.register("opinion-runs", opinions.OpinionRunViewSet)
router.register("jobs", jobs.JobViewSet)

urlpatterns = [
    *router.urls,
    *row_routes("runs", "rankings", rankings.RankingList, rankings.RankingExport),
    *row_routes("item-runs", "items", items.ItemList, items.ItemExport),
    *row_routes("opinion-runs", "opinions", opinions.OpinionList, opinions.OpinionExport),
]

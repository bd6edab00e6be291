from django.contrib.auth.decorators import login_required
from django.urls import URLPattern, URLResolver, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

from annotation.api import (
    annotators,
    datasets,
    errors,
    evaluations,
    items,
    menus,
    owners,
    rankings,
    runs,
    schemes,
    studies,
    study_rows,
)

router = SimpleRouter()
router.register("datasets", datasets.DatasetViewSet)
router.register("venues", datasets.VenueViewSet)
router.register("reviews", datasets.ReviewViewSet)
router.register("schemes", schemes.SchemeViewSet, basename="scheme")
router.register("outside-scores", schemes.OutsideScoresViewSet)
router.register("runs", runs.RunViewSet)
router.register("topics", runs.TopicViewSet)
router.register("evaluations", evaluations.EvaluationViewSet)
router.register("owner-links", owners.OwnerLinkViewSet)
router.register("menus", menus.MenuViewSet)
router.register("item-runs", items.ItemRunViewSet)
router.register("studies", studies.StudyViewSet)
router.register("annotators", annotators.AnnotatorViewSet)

app_name = "api"
urlpatterns: list[URLPattern | URLResolver] = [
    *router.urls,
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path(
        "docs/", login_required(SpectacularSwaggerView.as_view(url_name="api:schema")), name="docs"
    ),
]
for parent, name, listing, export in (
    ("runs", "rankings", rankings.RankingList, rankings.RankingExport),
    ("item-runs", "items", items.ItemList, items.ItemExport),
    ("studies", "pairs", study_rows.PairList, study_rows.PairExport),
    ("studies", "votes", study_rows.VoteList, study_rows.VoteExport),
):
    stem = rf"^{parent}/(?P<id>[0-9]+)/{name}"
    urlpatterns += [
        re_path(rf"{stem}/$", listing.as_view(), name=name),
        re_path(rf"{stem}\.(?P<extension>csv|jsonl)$", export.as_view(), name=f"{name}-export"),
    ]
urlpatterns.append(re_path("", errors.NoSuchRoute.as_view(), name="no-such-route"))

from rest_framework.routers import SimpleRouter

from annotation.api import datasets, imports, menus, owners, schemes

router = SimpleRouter()
router.register("datasets", datasets.DatasetViewSet)
router.register("uploads", imports.UploadViewSet)
router.register("imports", imports.ImportViewSet)
router.register("venues", datasets.VenueViewSet)
router.register("reviews", datasets.ReviewViewSet)
router.register("schemes", schemes.SchemeViewSet, basename="scheme")
router.register("outside-scores", schemes.OutsideScoresViewSet)
router.register("owner-links", owners.OwnerLinkViewSet)
router.register("menus", menus.MenuViewSet)

urlpatterns = router.urls

from rest_framework.routers import SimpleRouter

from annotation.api.datasets import datasets, imports, menus

router = SimpleRouter()
router.register("datasets", datasets.DatasetViewSet)
router.register("uploads", imports.UploadViewSet)
router.register("imports", imports.ImportViewSet)
router.register("venues", datasets.VenueViewSet)
router.register("reviews", datasets.ReviewViewSet)
router.register("menus", menus.MenuViewSet)

urlpatterns = router.urls

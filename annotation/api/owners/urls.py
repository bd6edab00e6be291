from rest_framework.routers import SimpleRouter

from annotation.api.owners import owners

router = SimpleRouter()
router.register("owner-links", owners.OwnerLinkViewSet)

urlpatterns = router.urls

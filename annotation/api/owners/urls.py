from rest_framework.routers import SimpleRouter

from annotation.api.owners import links

router = SimpleRouter()
router.register("owner-links", links.OwnerLinkViewSet)

urlpatterns = router.urls

from rest_framework.routers import SimpleRouter

from annotation.api import learning

router = SimpleRouter()
router.register("learned-schemes", learning.LearnedSchemeViewSet, "learned-scheme")

urlpatterns = router.urls

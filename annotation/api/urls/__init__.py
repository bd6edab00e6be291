from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotation.api import errors
from annotation.api.urls import datasets, learning, runs, studies

# The split view serves its script apart, as the content security policy requires.
_reference = SpectacularSwaggerSplitView.as_view(
    url_name="api:schema", template_name="access/reference.html", http_method_names=["get", "head"]
)

app_name = "api"
urlpatterns = [
    *(pattern for area in (datasets, runs, studies, learning) for pattern in area.urlpatterns),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", login_required(_reference), name="docs"),
    re_path("", errors.NoSuchRoute.as_view(), name="no-such-route"),
]

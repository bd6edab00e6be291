from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from annotation.api.common import errors
from annotation.api.common.schema import RememberedSchema
from annotation.api.datasets import urls as datasets
from annotation.api.owners import urls as owners
from annotation.api.rankings import urls as rankings
from annotation.api.studies import urls as studies

# The split view serves its script apart, as the content security policy requires.
_reference = SpectacularSwaggerSplitView.as_view(
    url_name="api:schema",
    template_name="accounts/reference.html",
    http_method_names=["get", "head"],
)

_SUBJECTS = datasets, owners, rankings, studies

app_name = "api"
urlpatterns = [
    *(pattern for subject in _SUBJECTS for pattern in subject.urlpatterns),
    path("schema/", SpectacularAPIView.as_view(generator_class=RememberedSchema), name="schema"),
    path("docs/", login_required(_reference), name="docs"),
    re_path("", errors.NoSuchRoute.as_view(), name="no-such-route"),
]

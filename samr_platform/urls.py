from django.urls import include, path

from annotation.api import urls as api
from annotation.api.studies.reports import study_report_routes
from annotation.views.studies.reports import report_archive, report_page

# Joined here, as the API and the pages do not import each other.
_API = [*study_report_routes(report_page, report_archive), *api.urlpatterns]

handler400 = "annotation.views.operations.faults.bad_request"
handler500 = "annotation.views.operations.faults.server_error"
urlpatterns = [
    path("api/v1/", include((_API, api.app_name))),
    path("", include("annotation.views.urls")),
]

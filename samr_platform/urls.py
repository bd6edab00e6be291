from django.urls import include, path

handler400 = "annotation.views.operations.faults.bad_request"
handler500 = "annotation.views.operations.faults.server_error"
urlpatterns = [
    path("api/v1/", include("annotation.api.urls")),
    path("", include("annotation.views.urls")),
]

from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotation.views import access

_login = LoginView.as_view(
    template_name="access/login.html", extra_context={"demo": settings.SAMR_DEMO}
)

urlpatterns = [
    path("login/", _login, name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("admin-link/<slug:secret>/", access.admin_link, name="admin-link"),
    path("tokens/", access.api_access, name="api-access"),
    path("tokens/<int:pk>/revoke/", access.revoke_token, name="revoke-token"),
]

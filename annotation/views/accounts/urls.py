from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from annotation.views.accounts import access, signing_in

urlpatterns = [
    path("login/", signing_in.SignIn.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("admin-link/<slug:secret>/", signing_in.admin_link, name="admin-link"),
    path("accounts/", access.accounts, name="accounts"),
    path("accounts/<int:pk>/link/", access.account_link, name="account-link"),
    path("accounts/<int:pk>/remove/", access.account_remove, name="account-remove"),
    path("tokens/", access.api_access, name="api-access"),
    path("tokens/<int:pk>/revoke/", access.revoke_token, name="revoke-token"),
]

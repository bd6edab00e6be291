"""Applies the roles to pages. api/accounts/authentication.py applies them to the API."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse, HttpResponseBase, parse_cookie
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.views import APIView

from annotation.roles import is_admin, is_allowed
from annotation.services.accounts.access import is_admins_session, is_admins_token
from samr_platform.gateway import was_left_unread
from samr_platform.protection import MOST_PUBLIC_BODY_BYTES


class Guard(LoginRequiredMiddleware):
    """It comes before the CSRF check, which would read a stranger's whole upload."""

    def process_view(
        self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        if getattr(view_func, "login_required", True):
            if not request.user.is_authenticated:
                return self.handle_no_permission(request, view_func)
            return None if is_allowed(request) else render(request, "403.html", status=403)
        if is_too_large(request) and not issubclass(getattr(view_func, "cls", object), APIView):
            return HttpResponse("The request is too large.", "text/plain", status=413)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method in ("GET", "HEAD"):
            return super().handle_no_permission(request, view_func)
        # A form's own address may take nothing but a POST, so signing in leads back to its page.
        to_sign_in = redirect_to_login(_page_before(request))
        if was_left_unread(request):
            # A browser whose upload is cut short shows an error page, but follows no redirect.
            return render(request, "accounts/signed_out.html", {"next": to_sign_in.url}, status=403)
        messages.warning(request, "You were signed out, so that was not done. Try it again.")
        return to_sign_in

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == 405 and request.method == "GET" and not response.content:
            page = render(request, "405.html", status=405)
            page["Allow"] = response["Allow"]
            return page
        return response


def is_too_large(request: HttpRequest) -> bool:
    """For a public route."""
    length = request.META.get("CONTENT_LENGTH", "")
    return bool(length.isdecimal() and int(length) > MOST_PUBLIC_BODY_BYTES)


def _page_before(request: HttpRequest) -> str:
    referrer = request.headers.get("Referer", "")
    hosts = {request.get_host(), urlsplit(settings.SAMR_ADDRESS.base_url).netloc}
    if not url_has_allowed_host_and_scheme(referrer, hosts):
        return "/"
    return urlsplit(referrer)._replace(scheme="", netloc="").geturl()


def may_upload(environ: Mapping[str, str]) -> bool:
    """Whether a request's headers are an admin's."""
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    session = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    close_old_connections()  # Django does it only once the request starts
    try:
        if scheme.lower() == "bearer":
            return is_admins_token(token.strip())
        return bool(session) and is_admins_session(str(session))
    except (DatabaseError, ValueError):
        return False  # Django meets the same fault, and names it


def role(request: HttpRequest) -> dict[str, Any]:
    """For templates. Lazy, so that public pages do not look for a user."""
    return {"can_edit": SimpleLazyObject(lambda: is_admin(request))}

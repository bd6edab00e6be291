"""Applies the roles to pages. api/authentication.py applies them to the API."""

from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject
from rest_framework.views import APIView

from annotation.roles import is_admin, is_allowed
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
        length = request.META.get("CONTENT_LENGTH", "")
        too_large = length.isdecimal() and int(length) > MOST_PUBLIC_BODY_BYTES
        if too_large and not issubclass(getattr(view_func, "cls", object), APIView):
            return HttpResponse("The request is too large.", "text/plain", status=413)
        return None


def role(request: HttpRequest) -> dict[str, Any]:
    """For templates. Lazy, so that public pages do not look for a user."""
    return {"can_edit": SimpleLazyObject(lambda: is_admin(request))}

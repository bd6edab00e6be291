"""Signing in, by password or by a one-time link."""

import secrets
from datetime import timedelta
from math import ceil
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.services.accounts import access
from annotation.services.accounts.throttles import (
    Guesses,
    SignIns,
    TooManyAttemptsError,
    network_of,
)
from annotation.services.errors import ConflictError

# A browser that has signed in has guesses of its own, which no stranger can use up.
_KNOWN_BROWSER = f"{settings.SESSION_COOKIE_NAME}_known"
_KNOWN_FOR = timedelta(days=365)


def too_many_attempts(request: HttpRequest, error: TooManyAttemptsError) -> HttpResponse:
    response = render(request, "429.html", {"minutes": ceil(error.seconds / 60)}, status=429)
    response["Retry-After"] = error.seconds
    return response


def _known_from_now_on(response: HttpResponse, username: str) -> HttpResponse:
    response.set_signed_cookie(
        _KNOWN_BROWSER,
        secrets.token_hex(16),
        salt=username,
        max_age=_KNOWN_FOR,
        path=reverse("login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


class _ThrottledForm(AuthenticationForm):
    request: HttpRequest

    def clean_username(self) -> str:
        """One spelling for each name, known or not, so that no letter case has its own guesses."""
        typed: str = self.cleaned_data["username"]
        return access.account_name(typed) or typed.casefold()

    def clean(self) -> dict[str, Any]:
        """Counts before it checks, so that guesses sent at once are limited too."""
        if self.errors:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        client = self.request.get_signed_cookie(_KNOWN_BROWSER, None, name, _KNOWN_FOR)
        if not client:
            client = network_of(self.request.META["REMOTE_ADDR"])
            SignIns(client).count()
        guesses = Guesses(client, name)
        guesses.count()
        cleaned = super().clean()
        guesses.forget()
        return cleaned


class SignIn(LoginView):
    template_name = "accounts/login.html"
    extra_context = {"demo": settings.SAMR_DEMO}
    form_class = _ThrottledForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().post(request, *args, **kwargs)
        except TooManyAttemptsError as error:
            return too_many_attempts(request, error)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return _known_from_now_on(super().form_valid(form), form.get_user().get_username())


@login_not_required
@never_cache
def admin_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST spends the link, so a chat app's preview of it does no harm."""
    if user := access.user_with_link(secret):
        form = SetPasswordForm(user, request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/set_password.html", {"form": form})
        try:
            access.spend_link(user, secret, password=form.cleaned_data["new_password1"])
            login(request, user)
            return _known_from_now_on(redirect("datasets"), user.username)
        except ConflictError:
            pass  # spent by another request meanwhile
    return render(request, "accounts/spent_link.html", {"demo": settings.SAMR_DEMO}, status=410)

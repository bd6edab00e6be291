"""Accounts and API tokens."""

from typing import cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import ApiToken
from annotation.services.accounts import access
from annotation.services.errors import ConflictError
from annotation.views.common.forms import NameForm


class AccountForm(forms.Form):
    username = UsernameField(
        label="User name",
        max_length=150,
        validators=[User.username_validator],
        help_text="An email address will do. No spaces.",
    )
    role = forms.ChoiceField(choices=[("viewer", "Viewer"), ("admin", "Admin")])


class TokenForm(NameForm):
    read_only = forms.BooleanField(
        label="Read-only", required=False, help_text="It gets what a viewer gets."
    )


def _accounts_page(
    request: HttpRequest, form: AccountForm, invited: User | None = None
) -> HttpResponse:
    context = {
        "form": form,
        "accounts": User.objects.order_by("pk"),
        "first_admin": access.ADMIN_NAME,
        "invited": invited,
        "link": invited and settings.SAMR_ADDRESS.link(access.issue_link(invited)),
        "address": settings.SAMR_ADDRESS,
    }
    return render(request, "accounts/accounts.html", context, status=400 if form.errors else 200)


@never_cache
def accounts(request: HttpRequest) -> HttpResponse:
    form = AccountForm(request.POST or None)
    if form.is_valid():
        given = form.cleaned_data
        try:
            added = access.add_account(given["username"], admin=given["role"] == "admin")
            return _accounts_page(request, AccountForm(), added)
        except ConflictError as error:
            form.add_error("username", str(error))
    return _accounts_page(request, form)


@never_cache
def account_link(request: HttpRequest, pk: int) -> HttpResponse:
    if request.method != "POST":  # its answer is a page, so people come back to this address
        return redirect("accounts")
    return _accounts_page(request, AccountForm(), get_object_or_404(User, pk=pk))


@require_POST
def account_remove(request: HttpRequest, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    try:
        access.remove_account(account, by=cast(User, request.user))
        messages.success(request, f"Removed “{account}”.")
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("accounts")


@never_cache
def api_access(request: HttpRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        name, read_only = form.cleaned_data["name"] or "Unnamed", form.cleaned_data["read_only"]
        secret = access.issue_token(cast(User, request.user), name=name, read_only=read_only)
        form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": ApiToken.objects.select_related("user"),
        "base_url": settings.SAMR_ADDRESS.base_url,
    }
    return render(request, "accounts/api.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk)
    access.revoke_token(token)
    messages.success(request, f"Revoked “{token}”.")
    return redirect("api-access")

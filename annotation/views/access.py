"""The admin's one-time link, and API tokens."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import ApiToken
from annotation.services import access
from annotation.services.errors import ConflictError
from annotation.views.forms import NameForm


@login_not_required
@never_cache
def admin_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST spends the link, so a chat app's preview of it does no harm."""
    if access.live_admin_links(secret).exists():
        form = SetPasswordForm(access.admin_user(), request.POST or None)
        if not form.is_valid():
            return render(request, "access/set_password.html", {"form": form})
        try:
            password = form.cleaned_data["new_password1"]
            login(request, access.spend_admin_link(secret, password=password))
            return redirect("datasets")
        except ConflictError:
            pass  # spent by another request meanwhile
    return render(request, "access/spent_link.html", {"demo": settings.SAMR_DEMO}, status=410)


@never_cache
def api_access(request: HttpRequest) -> HttpResponse:
    form, secret = NameForm(request.POST or None), None
    if form.is_valid():
        secret = access.issue_token(
            access.admin_user(), name=form.cleaned_data["name"] or "Unnamed"
        )
        form = NameForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": ApiToken.objects.all(),
        "base_url": settings.SAMR_ADDRESS.base_url,
    }
    return render(request, "access/api.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk)
    access.revoke_token(token)
    messages.success(request, f"Revoked “{token}”.")
    return redirect("api-access")

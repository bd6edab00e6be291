"""The links that let people into a study."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import Invitation, Study
from annotation.services.invitations import invite, revoke_invitation, set_cap
from annotation.views.paging import page_of
from annotation.views.study_forms import CapForm, OpenLinkForm, PersonalLinksForm


@never_cache
def invitation_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    posted = None if study.simulated else request.POST.get("kind")
    shared = OpenLinkForm(request.POST if posted == "open" else None)
    personal = PersonalLinksForm(request.POST if posted == "personal" else None)
    if shared.is_valid():
        invite(study, [shared.cleaned_data["name"]], personal=False, cap=shared.cleaned_data["cap"])
        return redirect("invite", pk)
    if personal.is_valid():
        invite(study, personal.cleaned_data["names"], personal=True)
        return redirect("invite", pk)
    context = {
        "study": study,
        "address": settings.SAMR_ADDRESS,
        "open_links": study.invitations.filter(personal=False),
        "page": page_of(request, study.invitations.filter(personal=True), 50),
        "shared_form": shared,
        "personal_form": personal,
    }
    return render(request, "studies/invite.html", context, status=400 if posted else 200)


def _invitation(pk: int, **conditions: bool) -> Invitation:
    return get_object_or_404(Invitation, pk=pk, study__in=Study.visible(), **conditions)


@require_POST
def invitation_cap(request: HttpRequest, pk: int) -> HttpResponse:
    invitation, form = _invitation(pk, personal=False), CapForm(request.POST)
    if form.is_valid():
        set_cap(invitation, form.cleaned_data["cap"])
        messages.success(request, "Saved the limit.")
    else:
        messages.error(request, f"The limit was not saved. {form.errors['cap'][0]}")
    return redirect("invite", invitation.study_id)


@require_POST
def invitation_revoke(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = _invitation(pk)
    revoke_invitation(invitation)
    messages.success(request, f"Revoked “{invitation}”.")
    return redirect("invite", invitation.study_id)

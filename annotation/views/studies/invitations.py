"""The links that let people into a study."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.downloads import table_download
from annotation.models.studies import Invitation, Study
from annotation.models.studies.studies import lines_of
from annotation.services.studies.invitations import invite, revoke_invitation, set_cap
from annotation.services.studies.voting.places import places_in_use
from annotation.services.studies.voting.voters import is_paid
from annotation.views.common.paging import page_of

_MOST_INVITED_AT_ONCE = 500


class OpenLinkForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["name", "cap"]
        labels = {"name": "Label (optional)"}
        help_texts = {"cap": "Leave it empty for no limit."}


class CapForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["cap"]


class PersonalLinksForm(forms.Form):
    names = forms.CharField(widget=forms.Textarea({"rows": 3}), help_text="One person a line.")

    def clean_names(self) -> list[str]:
        names = lines_of(self.cleaned_data["names"])
        longest = Invitation._meta.get_field("name").max_length or 0
        if len(names) > _MOST_INVITED_AT_ONCE:
            raise forms.ValidationError(f"Invite at most {_MOST_INVITED_AT_ONCE} people at once.")
        if any(len(name) > longest for name in names):
            raise forms.ValidationError(f"A name has at most {longest} characters.")
        return names


@never_cache
def invitation_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    posted = None if study.simulated else request.POST.get("kind")
    shared = OpenLinkForm(request.POST if posted == "open" else None)
    crowd = OpenLinkForm(request.POST if posted == "crowd" else None, auto_id="crowd_%s")
    personal = PersonalLinksForm(request.POST if posted == "personal" else None)
    for form in (shared, crowd):
        if form.is_valid():
            name, cap = form.cleaned_data["name"], form.cleaned_data["cap"]
            invite(study, [name], personal=False, crowd=form is crowd, cap=cap)
            return redirect("invite", pk)
    if personal.is_valid():
        invite(study, personal.cleaned_data["names"], personal=True)
        return redirect("invite", pk)
    context = {
        "study": study,
        "address": settings.SAMR_ADDRESS,
        "paid": is_paid(study),
        "open_links": _with_places(study, crowd=False),
        "crowd_links": _with_places(study, crowd=True),
        "page": page_of(request, study.invitations.filter(personal=True), 50),
        "shared_form": shared,
        "crowd_form": crowd,
        "personal_form": personal,
    }
    return render(request, "studies/invite.html", context, status=400 if posted else 200)


def _with_places(study: Study, *, crowd: bool) -> list[tuple[Invitation, int]]:
    links = study.invitations.filter(personal=False, crowd=crowd)
    return [(link, places_in_use(link) if link.cap else 0) for link in links]


@never_cache
def personal_links(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """For a mail merge, so without those that are revoked."""
    study = get_object_or_404(Study.visible(), pk=pk)
    links = study.invitations.filter(personal=True, revoked=False)
    rows = [(link.name, link.link, link.joined_count > 0) for link in links]
    return table_download(f"study-{pk}-links", "csv", ["name", "link", "started"], rows, excel=True)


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

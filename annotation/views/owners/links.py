"""The admin's side of owners' links: making them, their addresses, and how their digests fared."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation.models import Dataset, Digest, OwnerAnswer, OwnerLink, Venue
from annotation.services.errors import ConflictError
from annotation.services.owners import digests, links
from annotation.services.owners.letters import preview_digest
from annotation.views.common.paging import page_of
from annotation.views.common.side_files import SideFilesForm
from annotation.views.rankings.venues import searched_venues
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.files import read_limited
from modeling.schemes import DEFAULT_SCHEME

_PAGE_SIZE, _MOST_FAILURES = 25, 10


class AddressFileForm(SideFilesForm, forms.Form):
    side_files = {"file": ("venue_id", "email")}

    file = forms.FileField(
        label="Addresses file",
        help_text="With email, and venue_id or venue_name. The download of links is such a file.",
    )


def _mail_context() -> dict[str, Any]:
    return {"why_no_mail": digests.why_no_mail(), "address": settings.SAMR_ADDRESS}


def _with_latest_digests(own: QuerySet[OwnerLink]) -> QuerySet[OwnerLink]:
    latest = Prefetch("digests", Digest.objects.defer("told")[:1], to_attr="latest_digests")
    return own.select_related("recipient").prefetch_related(latest).order_by("pk")


def share_context(venue: Venue) -> dict[str, Any]:
    """For owners/follow_up/_share.html."""
    return _mail_context() | {
        "venue": venue,
        "links": _with_latest_digests(venue.owner_links.all()),
    }


@never_cache
def owners_page(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = AddressFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            content = read_limited(form.cleaned_data["file"])
            count, notes = links.import_addresses(dataset, content, form.read_options("file"))
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Saved the addresses of {counted(count, 'venue')}.")
            for note in notes:
                messages.warning(request, note)
            return redirect("owners", pk)
    venues, search = searched_venues(request, dataset.current_venues().order_by("name", "pk"))
    own = Prefetch("owner_links", _with_latest_digests(OwnerLink.objects.all()))
    failed = digests.failed_digests(dataset).select_related("link__venue", "recipient")
    context = _mail_context() | {
        "dataset": dataset,
        "form": form,
        "search": search,
        "page": page_of(request, venues.prefetch_related(own), _PAGE_SIZE),
        "unlinked_count": links.venues_without_links(dataset).count(),
        "counts": links.links_of(dataset).aggregate(
            links=Count("pk"),
            read_only=Count("pk", filter=Q(can_reply=False)),
            addresses=Count("recipient", filter=Q(recipient__unsubscribed_at=None), distinct=True),
        ),
        "failed": failed[:_MOST_FAILURES],
        "failed_count": failed.count(),
        "unsure": digests.unsure_digests(dataset).select_related("link__venue")[:_MOST_FAILURES],
        "answers": OwnerAnswer.objects.filter(dataset=dataset).aggregate(
            total=Count("pk"), news=Count("pk", filter=Q(answer=OwnerAnswer.Answer.NEWS))
        ),
    }
    status = 400 if form.errors else 200
    return render(request, "owners/follow_up/owners.html", context, status=status)


@require_POST
def all_links_create(request: HttpRequest, pk: int) -> HttpResponse:
    count = links.create_missing_links(get_object_or_404(Dataset.visible(), pk=pk))
    messages.success(request, f"Created {counted(count, 'link')}. Every venue has one.")
    return redirect("owners", pk)


@require_POST
def all_links_allow(request: HttpRequest, pk: int) -> HttpResponse:
    count = links.allow_replies(links.links_of(get_object_or_404(Dataset.visible(), pk=pk)))
    messages.success(request, f"{counted(count, 'more link')} can now mark and answer.")
    return redirect("owners", pk)


@require_POST
def digests_retry(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    try:
        if "dismiss" in request.POST:
            digests.dismiss_failures(dataset)
        else:
            messages.success(
                request, f"Queued {counted(digests.retry_digests(dataset), 'digest')}."
            )
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("owners", pk)


def _venue_links(venue: Venue) -> HttpResponse:
    return redirect("owner-link-create", venue.pk)


@never_cache
def venue_links(request: HttpRequest, pk: int) -> HttpResponse:
    """A venue's links and addresses. A POST makes one more."""
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True, merged_into=None)
    context = {"dataset": venue.dataset} | share_context(venue)
    if request.method != "POST":
        return render(request, "owners/follow_up/venue_links.html", context)
    typed = request.POST.get("email", "")
    try:
        if addresses := links.read_addresses(typed):
            kept = venue.owner_links.exclude(recipient=None).values_list("recipient__email")
            links.set_addresses(venue.dataset, {venue.pk: {*addresses, *(one for (one,) in kept)}})
        else:
            links.create_owner_link(venue, scheme=request.POST.get("scheme", DEFAULT_SCHEME))
    except InputError as error:
        context |= {"error": str(error), "typed": typed}
        return render(request, "owners/follow_up/venue_links.html", context, status=400)
    return _venue_links(venue)


@require_POST
def owner_link_change(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(OwnerLink.visible(), pk=pk)
    if "can_reply" in request.POST:
        links.allow_replies(OwnerLink.objects.filter(pk=pk), request.POST["can_reply"] == "yes")
    if "no_address" in request.POST:
        links.set_link_address(link, "")
        messages.success(request, "It gets no more digests. Its link works until you revoke it.")
    return _venue_links(link.venue)


@require_POST
def owner_link_revoke(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(OwnerLink.visible(), pk=pk)
    links.revoke_owner_link(link)
    messages.success(request, "Revoked. The link no longer works.")
    return _venue_links(link.venue)


@never_cache
@require_safe
def digest_preview(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(OwnerLink.visible(), pk=pk)
    context = _mail_context() | {"dataset": link.venue.dataset, "link": link}
    context |= {"letter": preview_digest(link), "sender": settings.DEFAULT_FROM_EMAIL}
    return render(request, "owners/follow_up/preview.html", context)

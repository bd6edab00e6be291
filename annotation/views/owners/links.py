"""Making and revoking owners' links."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotation.models import OwnerLink, Venue
from annotation.services.errors import ConflictError
from annotation.services.owners.links import create_owner_link, revoke_owner_link
from modeling.schemes import DEFAULT_SCHEME


def _venue_page(venue: Venue, scheme: str) -> HttpResponse:
    return redirect(f"{reverse('read-venue', args=[venue.pk])}?{urlencode({'scheme': scheme})}")


@require_POST
def owner_link_create(request: HttpRequest, pk: int) -> HttpResponse:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True, merged_into=None)
    scheme = request.POST.get("scheme", DEFAULT_SCHEME)
    try:
        create_owner_link(venue, scheme=scheme)
    except ConflictError as error:
        messages.error(request, str(error))
    return _venue_page(venue, scheme)


@require_POST
def owner_link_revoke(request: HttpRequest, pk: int) -> HttpResponse:
    link = get_object_or_404(OwnerLink.visible(), pk=pk)
    revoke_owner_link(link)
    messages.success(request, "Revoked. The link no longer works.")
    return _venue_page(link.venue, link.scheme)

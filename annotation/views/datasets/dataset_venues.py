"""A dataset's venues, which can be renamed and merged."""

import re

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Dataset, Venue
from annotation.services.datasets.additions.merging import likely_merges, merge_venues
from annotation.services.datasets.venues import rename_venue
from annotation.views.common.paging import page_of
from annotation.views.rankings.venues import searched_venues
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.options import MAX_LABEL_LENGTH

_SHOWN_TARGETS = 12
_MERGE = re.compile(r"([0-9]{1,18}):([0-9]{1,18})")


class RenameForm(forms.Form):
    name = forms.CharField(max_length=MAX_LABEL_LENGTH)
    address = forms.CharField(
        label="Address (optional)", max_length=MAX_LABEL_LENGTH, required=False
    )


def dataset_venues(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    venues, search = searched_venues(request, dataset.current_venues())
    context = {
        "dataset": dataset,
        "page": page_of(request, venues.order_by("name", "address", "pk"), 50),
        "search": search,
        "merges": [] if search or "page" in request.GET else likely_merges(dataset),
    }
    return render(request, "datasets/venues.html", context)


def venue_edit(request: HttpRequest, pk: int) -> HttpResponse:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True)
    if venue.merged_into_id:
        return redirect("venue-edit", venue.merged_into_id)
    form = RenameForm(request.POST or None, initial={"name": venue.name, "address": venue.address})
    if form.is_valid():
        rename_venue(venue, **form.cleaned_data)
        messages.success(request, f"Saved “{venue.full_name}”.")
        return redirect("dataset-venues", venue.dataset_id)
    others, search = searched_venues(request, venue.dataset.current_venues().exclude(pk=pk))
    namesakes_first = others.alias(other=~Q(name__iexact=venue.name)).order_by(
        "other", "name", "pk"
    )
    context = {
        "dataset": venue.dataset,
        "venue": venue,
        "form": form,
        "search": search,
        "targets": namesakes_first[:_SHOWN_TARGETS],
        "has_more": others[_SHOWN_TARGETS:].exists(),
    }
    return render(request, "datasets/venue.html", context, status=400 if form.errors else 200)


@require_POST
def venues_merge(request: HttpRequest, pk: int) -> HttpResponse:
    """Each `merge` is two venues' numbers: the one that goes, a colon, and the one that stays."""
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    asked = (_MERGE.fullmatch(one) for one in request.POST.getlist("merge"))
    pairs = [(int(found[1]), int(found[2])) for found in asked if found]
    venues = dataset.venues.in_bulk([key for pair in pairs for key in pair])
    merges = [(venues[one], venues[into]) for one, into in pairs if {one, into} <= venues.keys()]
    try:
        source = merge_venues(dataset, merges)
    except InputError as error:
        messages.error(request, str(error))
    else:
        done = f"Merged {counted(len(merges), 'venue')}."
        messages.success(request, " ".join([done, *source.notes, "You can undo it under Files."]))
    return redirect("dataset-venues", pk)

"""The analyst's view of what to read first."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotation.models import Dataset, Venue
from annotation.services.owners.owners import latest_rankings
from annotation.services.rankings.item_runs import latest_items
from annotation.services.rankings.runs import latest_run_with, start_run
from annotation.views.owners.reading_list import reading_list
from annotation.views.rankings.item_chart import item_chart
from modeling.common.settings import RankSettings
from modeling.schemes import DEFAULT_SCHEME


def _context(request: HttpRequest, dataset: Dataset, venue: Venue | None) -> dict[str, Any]:
    """A scheme without a ranking is explained, never replaced by another."""
    rankings = latest_rankings(dataset)
    scheme = request.GET.get("scheme") or DEFAULT_SCHEME
    context = {"dataset": dataset, "venue": venue, "rankings": rankings.values(), "scheme": scheme}
    run = latest_run_with(dataset, scheme)
    if scheme in rankings:
        return context | {"run": run} | reading_list(request, rankings[scheme], venue, size=20)
    return context | {"run": run, "problem": run and run.problem_with(scheme)}


def read_first(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    if request.method == "POST":
        run = latest_run_with(dataset, DEFAULT_SCHEME)
        if run is None or run.problem_with(DEFAULT_SCHEME):
            start_run(dataset, settings=RankSettings(), schemes=[DEFAULT_SCHEME])
        return redirect("read-first", pk)
    only_venue = dataset.current_venues().get() if dataset.venue_count == 1 else None
    if only_venue:
        return read_venue(request, only_venue.pk)
    return render(request, "owners/dataset.html", _context(request, dataset, None))


@never_cache
def read_venue(request: HttpRequest, pk: int) -> HttpResponse:
    venue = get_object_or_404(Venue, pk=pk, dataset__published=True)
    if venue.merged_into_id:
        return redirect(
            f"{reverse('read-venue', args=[venue.merged_into_id])}?{request.GET.urlencode()}"
        )
    context = _context(request, venue.dataset, venue)
    context |= {"address": settings.SAMR_ADDRESS, "items": item_chart(latest_items(venue))}
    return render(request, "owners/dataset.html", context)

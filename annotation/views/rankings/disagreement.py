"""A run's venues by how far two schemes disagree, and one venue's two rankings side by side."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from annotation.services.rankings.disagreement import Disagreement
from annotation.views.common.charts import rank_lines
from annotation.views.common.paging import page_of
from annotation.views.rankings.runs import finished_run
from annotation.views.rankings.venues import searched_venues
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings


class _Size(forms.Form):
    min_reviews = forms.IntegerField(min_value=2, required=False)


def _context(disagreement: Disagreement) -> dict[str, Any]:
    schemes = disagreement.schemes
    return {"schemes": schemes, "chosen": urlencode({"schemes": schemes}, doseq=True)}


def disagreement_list(request: HttpRequest, pk: int) -> HttpResponse:
    run, size = finished_run(pk), _Size(request.GET)
    asked = request.GET.getlist("schemes")
    context: dict[str, Any] = {"run": run, "rankings": run.published_rankings}
    try:
        if not size.is_valid():
            raise InputError("The fewest reviews must be a whole number, 2 or more.")
        disagreement = Disagreement(run, asked)
    except InputError as error:
        context |= {"error": error, "schemes": [*asked, "", ""][:2]}
        status = 400 if request.GET else 200
        return render(request, "rankings/runs/disagreement.html", context, status=status)
    least = size.cleaned_data["min_reviews"] or disagreement.usual_min_reviews()
    venues = disagreement.venues(least)
    if venues:
        studied = min(PairSettings.venues, len(venues))
        context |= {"count": len(venues), "mean": venues.mean(), "studied": studied}
        context["studied_mean"] = venues.mean(studied)
    matching, search = searched_venues(request, run.dataset.venues.all())
    if search:
        venues = venues.among(list(matching.values_list("pk", flat=True)))
    page = page_of(request, venues, 30)
    context |= _context(disagreement) | {"page": page, "search": search, "min_reviews": least}
    context["rows"] = [(row, (1 + min(row.spearman, 0)) / 2, abs(row.spearman) / 2) for row in page]
    return render(request, "rankings/runs/disagreement.html", context)


def side_by_side(request: HttpRequest, pk: int, venue_pk: int) -> HttpResponse:
    run = finished_run(pk)
    venue = get_object_or_404(run.dataset.venues_up_to(run.last_import_id), pk=venue_pk)
    try:
        disagreement = Disagreement(run, request.GET.getlist("schemes"))
    except InputError as error:
        raise Http404(str(error)) from None
    compared = disagreement.side_by_side(venue)
    page = page_of(request, compared, 50)
    second = compared.by_second(slice(page.start_index() - 1, page.end_index()))
    context = _context(disagreement) | {
        "run": run,
        "venue": venue,
        "spearman": compared.spearman,
        "pairs": [compared.at(list(pair)) for pair in compared.pairs],
        "lines": rank_lines(compared.ranks, compared.pairs),
        "page": page,
        "sides": zip(disagreement.schemes, (page, second), strict=True),
    }
    return render(request, "rankings/runs/side_by_side.html", context)

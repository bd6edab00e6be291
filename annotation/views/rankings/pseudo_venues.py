"""An evaluation's mixed datasets: browsing them, and adding an outside ranker's scores."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Evaluation
from annotation.services.rankings.reports import add_mixed_scores, remove_mixed_scores, results_of
from annotation.views.common.paging import page_of
from annotation.views.rankings.outside_scores import ScoresForm
from annotation.views.rankings.reports import chosen_measure
from modeling.common.errors import InputError
from modeling.evaluation.report_tables import figure_cells, pseudo_venue_at, values_at
from modeling.evaluation.results import Results
from modeling.evaluation.trials import CHANCE
from modeling.files.files import read_limited


def _mixed(pk: int) -> tuple[Evaluation, Results, dict[str, Any]]:
    evaluation = get_object_or_404(Evaluation.visible(), pk=pk, report__isnull=False)
    results = results_of(evaluation)
    if not results.is_mixed:
        raise Http404
    context = {"evaluation": evaluation, "job": evaluation.job, "report": results.report}
    return evaluation, results, context | {"is_mixed": True}


def pseudo_venue_list(request: HttpRequest, pk: int, dataset: int) -> HttpResponse:
    _, results, context = _mixed(pk)
    if not 1 <= dataset <= len(results.trials):
        raise Http404
    report, trial = results.report, results.trial(dataset)
    measure = chosen_measure(request, report)
    page = page_of(request, list(enumerate(trial.pseudo_venues)), 50)

    def figures(place: int) -> dict[str, float]:
        found = values_at(report, trial, place, measure)
        return {scheme: value for scheme, value in found.items() if scheme != CHANCE}

    context |= {
        "number": dataset,
        "measure": measure,
        "measure_label": report.metrics[measure],
        "chance": report.schemes[CHANCE][measure].mean,
        "headings": list(map(report.label, figures(0))),
        "page": page,
        "rows": [(place + 1, venue, figure_cells(figures(place))) for place, venue in page],
    }
    return render(request, "rankings/evaluations/pseudo_venues.html", context)


def pseudo_venue_detail(request: HttpRequest, pk: int, dataset: int, number: int) -> HttpResponse:
    _, results, context = _mixed(pk)
    try:
        trial = results.trial(dataset)
        venue = pseudo_venue_at(trial, number)
    except InputError:
        raise Http404 from None
    report, place = results.report, number - 1
    schemes = {name: report.label(name) for name in report.order if name != CHANCE}
    scheme = asked if (asked := request.GET.get("scheme", "")) in schemes else ""
    if scheme:
        context["ranked"] = sorted(zip(trial.ranks[scheme][place], venue.reviews, strict=True))
        own = trial.values[scheme]
        context["figures"] = [(label, own[name][place]) for name, label in report.metrics.items()]
    context |= {
        "dataset_number": dataset,
        "number": number,
        "is_last": number == len(trial.pseudo_venues),
        "venue": venue,
        "schemes": schemes.items(),
        "scheme": scheme,
        "table": f"pseudo-venue-{dataset}-{number}",
        "sources": [
            (source, planted, [review for review in venue.reviews if review.planted == planted])
            for source, planted in ((venue.donor, True), (venue.host, False))
        ],
    }
    return render(request, "rankings/evaluations/pseudo_venue.html", context)


def mixed_scores(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation, results, context = _mixed(pk)
    context["added"] = sorted(results.report.outside.items())
    form = context["form"] = ScoresForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        name, file = form.cleaned_data["name"], form.cleaned_data["file"]
        try:
            options = form.read_options("file")
            add_mixed_scores(evaluation, name=name, content=read_limited(file), options=options)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Added {name}. The figures and tests now include it.")
            return redirect(evaluation)
    status = 400 if form.errors else 200
    return render(request, "rankings/evaluations/scores.html", context, status=status)


@require_POST
def mixed_scores_remove(request: HttpRequest, pk: int) -> HttpResponse:
    with suppress(InputError):  # a second press
        remove_mixed_scores(_mixed(pk)[0], request.POST.get("name", ""))
    return redirect("mixed-scores", pk)

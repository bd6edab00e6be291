"""A study's wording, design, practice pairs and attention checks."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Check, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.checks import add_check, remove_check
from annotation.services.studies.results import published_pairs
from annotation.services.studies.studies import change_study
from annotation.views.studies.studies import change_status
from annotation.views.studies.study_forms import CheckForm, StudySettingsForm
from modeling.common.errors import InputError

_STATUS_AFTER = {
    "open": Study.Status.OPEN,
    "pause": Study.Status.PAUSED,
    "close": Study.Status.CLOSED,
}


def study_settings(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    form = StudySettingsForm(request.POST or None, study=study)
    if form.is_valid():
        try:
            change_study(study, by=request.user.get_username(), **form.changes())
        except InputError as error:
            study.refresh_from_db()
            form.add_error(None, str(error))
        else:
            messages.success(request, "Saved.")
            # On this page the buttons that open, pause and close save it first.
            if status := _STATUS_AFTER.get(request.POST.get("then", "")):
                return change_status(request, study, status)
            return redirect("study-settings", pk)
    context = {"study": study, "form": form, "saves_first": True}
    return render(request, "studies/settings.html", context, status=400 if form.errors else 200)


def check_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    # Under one of the study's own venues, a check looks like any other pair.
    venue = published_pairs(study).values_list("venue__name", "venue__category").first() or ()
    initial = dict(zip(["venue_name", "category"], venue, strict=False))
    initial["kind"] = study.checks.values_list("kind", flat=True).last() or Check.Kind.PRACTICE
    form = CheckForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            add_check(study, **form.cleaned_data)
            return redirect("checks", pk)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"study": study, "form": form, "checks": study.checks.all()}
    return render(request, "studies/checks.html", context, status=400 if form.errors else 200)


@require_POST
def check_remove(request: HttpRequest, pk: int) -> HttpResponse:
    check = get_object_or_404(Check, pk=pk, study__in=Study.visible())
    try:
        remove_check(check)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("checks", check.study_id)

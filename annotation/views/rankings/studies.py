"""Starting a study of rankings."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import ItemRun, Job, Run, Study, StudySource
from annotation.services.rankings.pairing import create_study
from annotation.views.common.filters import item_scheme_label
from annotation.views.common.forms import SettingsForm
from annotation.views.common.paging import page_of
from annotation.views.rankings.runs import finished_run
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.schemes import label_of


def _labelled_schemes(run: Run | ItemRun) -> dict[str, str]:
    label = label_of if isinstance(run, Run) else item_scheme_label
    return {name: label(name) for name in run.ranked_schemes}


class StudyForm(SettingsForm):
    schemes = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least two schemes."},
    )
    venues, pairs_per_venue, min_reviews = forms.fields_for_model(
        StudySource, StudySource.SETTINGS
    ).values()

    pairing = forms.ChoiceField(
        label="Kind of pair",
        choices={"opposed": "Ordered oppositely", "top": "Each scheme’s top item"},
        help_text="Top items give one pair a venue, where the two differ.",
    )

    class Meta:
        model = Study
        fields = ["name", "sampling", *Study.DESIGN]
        labels = {"name": "Name (optional)"}

    def __init__(self, data: Any, *, run: Run | ItemRun, schemes: list[str]) -> None:
        choices = _labelled_schemes(run)
        first, *others = choices
        # The rival that matters most: the paper's best scheme, or the one that the paper beat.
        second = next((name for name in ("samr-vt", "chi2", *others) if name in others), first)
        asked = [name for name in schemes if name in choices]
        super().__init__(data, initial={"schemes": asked or [first, second]})
        self.fields["schemes"].choices = choices  # type: ignore[attr-defined]
        if isinstance(run, Run):
            del self.fields["pairing"]

    def pair_fields(self) -> list[forms.BoundField]:
        names = "pairing", "sampling", *StudySource.SETTINGS
        return [self[name] for name in names if name in self.fields]

    def options(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        settings = PairSettings(**{name: given.pop(name) for name in StudySource.SETTINGS})
        return given | {"settings": settings}


def source_list(request: HttpRequest, kind: type[Run | ItemRun]) -> HttpResponse:
    runs: Any = kind.visible().filter(job__status=Job.Status.FINISHED)
    page = page_of(request, runs.prefetch_related("rankings") if kind is Run else runs, 20)
    rows = [(run, list(_labelled_schemes(run).values())) for run in page]
    context = {"page": page, "rows": rows, "of_items": kind is ItemRun}
    return render(request, "rankings/study_sources.html", context)


def study_create(request: HttpRequest, pk: int) -> HttpResponse:
    return _create(request, finished_run(pk))


def item_study_create(request: HttpRequest, pk: int) -> HttpResponse:
    return _create(
        request, get_object_or_404(ItemRun.visible(), pk=pk, job__status=Job.Status.FINISHED)
    )


def _create(request: HttpRequest, run: Run | ItemRun) -> HttpResponse:
    form = StudyForm(request.POST or None, run=run, schemes=request.GET.getlist("schemes"))
    if form.is_valid():
        try:
            return redirect(create_study(run, **form.options()))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"run": run, "form": form}
    return render(request, "rankings/new_study.html", context, status=400 if form.errors else 200)

"""Starting a study of rankings."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models import Run, Study, StudySource
from annotation.services.rankings.pairing import create_study
from annotation.views.common.forms import SettingsForm
from annotation.views.rankings.runs import finished_run
from modeling.common.errors import InputError
from modeling.common.settings import PairSettings


class StudyForm(SettingsForm):
    schemes = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least two schemes."},
    )
    venues, pairs_per_venue, min_reviews = forms.fields_for_model(
        StudySource, StudySource.SETTINGS
    ).values()

    class Meta:
        model = Study
        fields = ["name", "sampling", *Study.DESIGN]
        labels = {"name": "Name (optional)"}

    def __init__(self, data: Any, *, run: Run, schemes: list[str]) -> None:
        choices = {ranking.scheme: str(ranking) for ranking in run.published_rankings}
        first, *others = choices
        # The rival that matters most: the paper's best scheme, or the one that the paper beat.
        second = next((name for name in ("samr-vt", "chi2", *others) if name in others), first)
        asked = [name for name in schemes if name in choices]
        super().__init__(data, initial={"schemes": asked or [first, second]})
        self.fields["schemes"].choices = choices  # type: ignore[attr-defined]

    def pair_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("sampling", *StudySource.SETTINGS)]

    def options(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        settings = PairSettings(**{name: given.pop(name) for name in StudySource.SETTINGS})
        return given | {"settings": settings}


def study_create(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk)
    form = StudyForm(request.POST or None, run=run, schemes=request.GET.getlist("schemes"))
    if form.is_valid():
        try:
            return redirect(create_study(run, **form.options()))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"run": run, "form": form}
    return render(request, "rankings/new_study.html", context, status=400 if form.errors else 200)

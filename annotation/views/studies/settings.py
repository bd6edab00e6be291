"""A study's wording, design, practice pairs and attention checks."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models.studies import Check, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.pairs import published_pairs
from annotation.services.studies.studies import add_check, change_study, fixed_fields, remove_check
from annotation.services.studies.voting.screens import parts_about
from annotation.views.studies.studies import change_status
from modeling.common.errors import InputError

_CODES_WITH_DEFAULTS = ("failed_checks_code", "cut_short_code")
_STATUS_AFTER = {
    "open": Study.Status.OPEN,
    "pause": Study.Status.PAUSED,
    "close": Study.Status.CLOSED,
}


class StudySettingsForm(forms.ModelForm):
    """Leaves out what can no longer change."""

    class Meta:
        model = Study
        fields = [*Study.DESIGN, *Study.WORDING, *Study.RUNNING]
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in (
                ("more_questions", 2),
                ("instructions", 5),
                ("consent", 3),
                ("reasons", 3),
            )
        }

    def __init__(self, data: Any, *, study: Study) -> None:
        # No instance: validation would write to it, and the service compares old with new.
        super().__init__(data, initial={name: getattr(study, name) for name in self.Meta.fields})
        for name in fixed_fields(study):
            self.fields[name].disabled = True
        for name in (*_CODES_WITH_DEFAULTS, "noun"):
            field: Any = self.fields[name]
            field.required, field.empty_value = False, field.initial or getattr(study, name)

    def changes(self) -> dict[str, Any]:
        given = _with_plain_line_ends(self.cleaned_data)
        return {name: value for name, value in given.items() if not self.fields[name].disabled}


class CheckForm(forms.ModelForm):
    class Meta:
        model = Check
        fields = ["kind", "heading", "category", "context", "expected", "other", "feedback"]
        widgets = {
            name: forms.Textarea({"rows": 2})
            for name in ("context", "expected", "other", "feedback")
        }

    def __init__(self, data: Any, *, study: Study) -> None:
        """It asks for what the study's pairs show, so that a check looks like one of them."""
        kind = study.checks.values_list("kind", flat=True).last() or Check.Kind.PRACTICE
        pair = published_pairs(study).first()
        shown = {
            "heading": pair and pair.group.heading,
            "category": pair and pair.group.category,
            "context": pair and pair.context and pair.context.text,
        }
        super().__init__(data, initial={"kind": kind, **shown})
        self.fields["heading"].label = study.group_noun.capitalize()
        self.fields["expected"].label = f"The {study.noun} to choose"
        self.fields["other"].label = f"The other {study.noun}"
        for name in ("heading", "context"):
            self.fields[name].required = bool(shown[name])
        if pair and parts_about(str(shown["context"]), pair.text_a.text, pair.text_b.text):
            self.fields["context"].help_text = (
                f"Keep this layout, with each {study.noun}’s name exactly as below, so that the "
                "check looks like a real pair."
            )
        if not shown["heading"]:
            del self.fields["heading"], self.fields["category"]
        if not shown["context"]:
            del self.fields["context"]

    def clean(self) -> dict[str, Any]:
        return _with_plain_line_ends(self.cleaned_data)


def _with_plain_line_ends(given: dict[str, Any]) -> dict[str, Any]:
    """Browsers send two characters for each."""
    return {
        name: value.replace("\r\n", "\n") if isinstance(value, str) else value
        for name, value in given.items()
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
    form = CheckForm(request.POST or None, study=study)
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

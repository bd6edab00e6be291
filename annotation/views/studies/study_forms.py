"""The forms that set a study up."""

from typing import Any

from django import forms

from annotation.models import Check, Invitation, Run, Study
from annotation.services.studies.studies import fixed_fields
from annotation.services.studies.voting.seats import lines_of
from annotation.views.common.forms import SettingsForm
from modeling.common.settings import PairSettings

_MOST_INVITED_AT_ONCE = 500
_CODES_WITH_DEFAULTS = ("failed_checks_code", "cut_short_code")


class StudyForm(SettingsForm):
    schemes = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least two schemes."},
    )

    class Meta:
        model = Study
        fields = ["name", "sampling", *Study.SETTINGS, *Study.DESIGN]
        labels = {"name": "Name (optional)"}

    def __init__(self, data: Any, *, run: Run) -> None:
        choices = {ranking.scheme: str(ranking) for ranking in run.published_rankings}
        first, *others = choices
        # The rival that matters most: the paper's best scheme, or the one that the paper beat.
        second = next((name for name in ("samr-vt", "chi2", *others) if name in others), first)
        super().__init__(data, initial={"schemes": [first, second]})
        self.fields["schemes"].choices = choices  # type: ignore[attr-defined]

    def pair_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("sampling", *Study.SETTINGS)]

    def options(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        settings = PairSettings(**{name: given.pop(name) for name in Study.SETTINGS})
        return given | {"settings": settings}


class StudySettingsForm(forms.ModelForm):
    """Leaves out what can no longer change."""

    class Meta:
        model = Study
        fields = [*Study.DESIGN, *Study.WORDING, *Study.RUNNING]
        widgets = {
            name: forms.Textarea({"rows": rows})
            for name, rows in (("instructions", 5), ("consent", 3), ("reasons", 3))
        }

    def __init__(self, data: Any, *, study: Study) -> None:
        # No instance: validation would write to it, and the service compares old with new.
        super().__init__(data, initial={name: getattr(study, name) for name in self.Meta.fields})
        for name in fixed_fields(study):
            self.fields[name].disabled = True
        for name in _CODES_WITH_DEFAULTS:
            field: Any = self.fields[name]
            field.required, field.empty_value = False, field.initial

    def changes(self) -> dict[str, Any]:
        """With the line ends that browsers add taken out again."""
        return {
            name: value.replace("\r\n", "\n") if isinstance(value, str) else value
            for name, value in self.cleaned_data.items()
            if not self.fields[name].disabled
        }


class CheckForm(forms.ModelForm):
    class Meta:
        model = Check
        fields = ["kind", "venue_name", "category", "expected", "other", "feedback"]
        widgets = {name: forms.Textarea({"rows": 2}) for name in ("expected", "other", "feedback")}


class OpenLinkForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["name", "cap"]
        labels = {"name": "Label (optional)"}
        help_texts = {"cap": "Leave it empty for no limit."}


class CapForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["cap"]


class PersonalLinksForm(forms.Form):
    names = forms.CharField(widget=forms.Textarea({"rows": 3}), help_text="One person a line.")

    def clean_names(self) -> list[str]:
        names = lines_of(self.cleaned_data["names"])
        longest = Invitation._meta.get_field("name").max_length or 0
        if len(names) > _MOST_INVITED_AT_ONCE:
            raise forms.ValidationError(f"Invite at most {_MOST_INVITED_AT_ONCE} people at once.")
        if any(len(name) > longest for name in names):
            raise forms.ValidationError(f"A name has at most {longest} characters.")
        return names


class ExclusionForm(forms.Form):
    note = forms.CharField(max_length=500, required=False)

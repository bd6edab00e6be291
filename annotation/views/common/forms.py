from collections.abc import Sequence
from typing import Any

from django import forms

from annotation.models import Dataset, Run
from annotation.services.rankings.ranking_work import usual_stop_words
from annotation.services.rankings.schemes import schemes_of, usual_schemes
from modeling.common.settings import LIMITS, RankSettings
from modeling.schemes import ON_REQUEST
from modeling.text.words import word_list


class SettingsForm(forms.ModelForm):
    """Gives the browser each setting's limits."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in LIMITS.keys() & self.fields.keys():
            self.fields[name].widget.attrs.update(min=LIMITS[name][0], max=LIMITS[name][1])


class RunForm(SettingsForm):
    schemes = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one scheme."},
    )
    stop_words = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        help_text="Words to ignore, for the reviews' languages. Edit them, or clear the box.",
    )

    class Meta:
        model = Run
        fields = ["topics", "aggregate", "min_count", "rounds", "penalty", "seed"]

    def __init__(self, *args: Any, dataset: Dataset, left_out: Sequence[str] = ON_REQUEST) -> None:
        super().__init__(*args)
        labels = {name: scheme.label for name, scheme in schemes_of(dataset).items()}
        self.fields["schemes"].choices = labels  # type: ignore[attr-defined]
        self.fields["schemes"].initial = usual_schemes(labels, left_out)
        self.fields["stop_words"].initial = lambda: " ".join(sorted(usual_stop_words(dataset)))

    def rank_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in RunForm.Meta.fields]

    def clean_stop_words(self) -> frozenset[str]:
        return word_list([self.cleaned_data["stop_words"]])

    def settings(self) -> RankSettings:
        return RankSettings(**{name: self.cleaned_data[name] for name in Run.SETTINGS})


class NameForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)

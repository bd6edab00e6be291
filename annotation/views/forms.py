from collections.abc import Sequence
from typing import Any

from django import forms

from annotation.models import Dataset, Run, Study, Vote
from annotation.services.schemes import schemes_of
from modeling.schemes import SLOW_SCHEMES
from modeling.settings import LIMITS, PairSettings, RankSettings
from modeling.words import ENGLISH_STOP_WORDS, word_list


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Reviews file", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.jsonl,.gz"})
    )
    name = forms.CharField(label="Name (optional)", max_length=200, required=False)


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
        initial=" ".join(sorted(ENGLISH_STOP_WORDS)),
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        help_text="Words to ignore. Replace them for another language, or clear the box.",
    )

    class Meta:
        model = Run
        fields = ["topics", "aggregate", "min_count", "rounds", "penalty", "seed"]

    def __init__(
        self, *args: Any, dataset: Dataset, left_out: Sequence[str] = SLOW_SCHEMES
    ) -> None:
        super().__init__(*args)
        labels = {name: scheme.label for name, scheme in schemes_of(dataset).items()}
        self.fields["schemes"].choices = labels  # type: ignore[attr-defined]
        self.fields["schemes"].initial = [name for name in labels if name not in left_out]

    def rank_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in RunForm.Meta.fields]

    def clean_stop_words(self) -> frozenset[str]:
        return word_list([self.cleaned_data["stop_words"]])

    def settings(self) -> RankSettings:
        return RankSettings(**{name: self.cleaned_data[name] for name in Run.SETTINGS})


class StudyForm(SettingsForm):
    scheme_a = forms.ChoiceField(label="First scheme")
    scheme_b = forms.ChoiceField(label="Second scheme")

    class Meta:
        model = Study
        fields = ["name", *Study.SETTINGS]
        labels = {"name": "Name (optional)"}

    def __init__(self, data: Any, *, run: Run) -> None:
        choices = {ranking.scheme: str(ranking) for ranking in run.published_rankings}
        first, *others = choices
        # The rival that matters most: the paper's best scheme, or the one that the paper beat.
        second = next((name for name in ("samr-vt", "chi2", *others) if name in others), first)
        super().__init__(data, initial={"scheme_a": first, "scheme_b": second})
        for name in ("scheme_a", "scheme_b"):
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def settings(self) -> PairSettings:
        return PairSettings(**{name: self.cleaned_data[name] for name in Study.SETTINGS})


class NameForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)


class JoinForm(forms.Form):
    name = forms.CharField(
        label="Your name (optional)",
        max_length=60,
        required=False,
        help_text="Only the organiser sees it.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class AnswerForm(forms.Form):
    UNDO = "undo"

    position = forms.IntegerField(min_value=1, max_value=2**31 - 1)
    answer = forms.ChoiceField(choices=[*Vote.Answer.choices, (UNDO, "Undo")])

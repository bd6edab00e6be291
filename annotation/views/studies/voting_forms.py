"""What annotators send."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from annotation.models import Vote
from annotation.services.studies.voting.joining import HandOff

UNDO, LEAVE = "undo", "leave"


class JoinForm(forms.Form):
    name = forms.CharField(
        label="Your name (optional)",
        max_length=60,
        required=False,
        help_text="Only the organiser sees it.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    consented = forms.BooleanField(
        label="I have read this, and agree to take part.",
        error_messages={"required": "Agree to take part before you start."},
    )

    def __init__(self, data: Any, *, ask_name: bool, ask_consent: bool) -> None:
        super().__init__(data)
        if not ask_name:
            del self.fields["name"]
        if not ask_consent:
            del self.fields["consented"]


def _platform_id() -> forms.RegexField:
    # A placeholder that the platform did not fill in would make everyone the same person.
    # ASCII alone, as the databases differ on the case of other letters.
    return forms.RegexField(r"(?a)\A[\w.@+-]+\Z", max_length=100, required=False, strip=True)


class HandOffForm(forms.Form):
    PROLIFIC_PID = _platform_id()
    STUDY_ID = _platform_id()
    SESSION_ID = _platform_id()

    def clean(self) -> None:
        if self.fields.keys() & self.data.keys() and not self.cleaned_data.get("PROLIFIC_PID"):
            raise ValidationError("The platform sent no participant id.")

    def hand_off(self) -> HandOff:
        return HandOff(*(self.cleaned_data[name] for name in self.fields))


_ANSWER_FIELDS: Mapping[str, forms.Field] = {
    "position": forms.IntegerField(min_value=1, max_value=2**31 - 1),
    "answer": forms.ChoiceField(choices=[*Vote.Answer.choices, (UNDO, "Undo"), (LEAVE, "Leave")]),
    "ticket": forms.CharField(max_length=32, required=False),
    "stamp": forms.CharField(max_length=50, required=False),
    "seconds": forms.FloatField(min_value=0, required=False),
    "reason": forms.CharField(max_length=1000, required=False),
    # A browser counts a line break as one character, and sends two.
    "comment": forms.CharField(max_length=2 * Vote.MOST_COMMENT, required=False),
}


def read_answer(data: Mapping[str, Any]) -> dict[str, Any]:
    """A Form would copy its fields for each vote, which takes as long as storing the vote."""
    given = {}
    for name, field in _ANSWER_FIELDS.items():
        try:
            given[name] = field.clean(data.get(name))
        except ValidationError as error:
            raise ValidationError(f"{name}: {error.messages[0]}") from None
    return given

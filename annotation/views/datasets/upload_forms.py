"""The forms that take a file, and say how to read it."""

import json
from typing import IO, Any

from django import forms

from annotation.services.datasets.additions.venue_matching import AS_NEW, AS_SUGGESTED, Answers
from annotation.uploaded import joined_upload
from annotation.views.common.side_files import ENCODINGS, encoding_field
from modeling.common.errors import InputError
from modeling.files.files import MAX_FILE_BYTES, TOO_LARGE
from modeling.files.options import (
    AUTOMATIC,
    DATE_ORDERS,
    MAX_LABEL_LENGTH,
    RATING_SCALES,
    ReadOptions,
)
from modeling.files.preview import Preview, preview_reviews

FIELD_LABELS = {
    "text": "Review text",
    "venue_name": "Venue name",
    "venue_id": "Venue id",
    "category": "Category",
    "stars": "Stars",
    "date": "Date",
    "user_id": "Reviewer",
    "review_id": "Review id",
    "item": "Dish or attraction",
}
_SCALES = {"": "Automatic"} | {str(scale): str(scale) for scale in RATING_SCALES}
# A choice is blank for automatic, or this mark and then the column, which is blank for none.
_CHOSEN = "="


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    """Cleans to one name and content, however many files were chosen."""

    def clean(self, data: Any, initial: Any = None) -> tuple[str, IO[bytes]]:
        files = [super(_FilesField, self).clean(one, initial) for one in data or [None]]
        try:
            name, content = joined_upload(files)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        # Refused now, such a file is never stored to wait for a check that cannot help it.
        if (preview := preview_reviews(content, AUTOMATIC)).unreadable:
            raise forms.ValidationError(f"“{name}” cannot be read. {preview.problem}")
        return name, content


class FileForm(forms.Form):
    file = _FilesField(
        label="Reviews file",
        widget=_ManyFiles({"data-limit": MAX_FILE_BYTES, "data-refusal": TOO_LARGE}),
    )
    name = forms.CharField(label="Name (optional)", max_length=200, required=False)


class MappingForm(forms.Form):
    encoding = encoding_field()
    date_order = forms.ChoiceField(
        label="Dates such as 01/02/2024",
        required=False,
        choices={"": "As the other dates show", **DATE_ORDERS},
    )
    rating_scale = forms.TypedChoiceField(
        label="Ratings are out of", required=False, choices=_SCALES, coerce=int
    )
    venue = forms.CharField(
        label="Venue’s name, if the file gives none", max_length=MAX_LABEL_LENGTH, required=False
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name, label in FIELD_LABELS.items():
            self.fields[name] = forms.CharField(label=label, required=False, widget=forms.Select)

    @staticmethod
    def data_for(options: ReadOptions) -> dict[str, str]:
        columns = {name: _CHOSEN + column for name, column in options.columns.items()}
        columns["rating_scale"] = str(options.rating_scale or "")
        return columns | {
            name: getattr(options, name) for name in ("encoding", "date_order", "venue")
        }

    def options(self) -> ReadOptions:
        self.is_valid()
        given = self.cleaned_data
        columns = {name: given[name][1:] for name in FIELD_LABELS if given.get(name)}
        others = {name: given.get(name, "") for name in ("encoding", "date_order", "venue")}
        return ReadOptions(columns, rating_scale=given.get("rating_scale") or 0, **others)

    def offer(self, preview: Preview, options: ReadOptions) -> None:
        """List the file's columns, and say what the automatic choices are."""
        for name in FIELD_LABELS:
            column = preview.mapping.get(name, "")
            why = "as before" if options.earlier_columns.get(name) == column else "automatic"
            automatic = f"{column or 'None'} ({why})"
            if name == preview.asks_for:
                automatic = "Choose…"
                self.fields[name].widget.attrs["class"] = "asked"
            elif self.cleaned_data.get(name):
                automatic = "Automatic"
            none = [] if name == "text" else [(_CHOSEN, "None")]
            columns = [(_CHOSEN + column, column) for column in preview.columns]
            self.fields[name].widget.choices = [("", automatic), *none, *columns]
        if order := DATE_ORDERS.get(options.earlier_date_order):
            before = "", f"{order} as before, unless the file shows otherwise"
            self.fields["date_order"].widget.choices = [before, *DATE_ORDERS.items()]
        if preview.rating_scale and not options.rating_scale:
            found = _SCALES | {"": f"{preview.rating_scale} (automatic)"}
            self.fields["rating_scale"].widget.choices = found.items()
        if preview.encoding and not self.cleaned_data.get("encoding"):
            detected = "", f"{preview.encoding} (detected)"
            self.fields["encoding"].widget.choices = [detected, *ENCODINGS.items()]

    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FIELD_LABELS]


def answer_value(venue_id: str, stored_id: str) -> str:
    """As JSON, since a browser would rewrite the line breaks in an address."""
    return json.dumps([venue_id, stored_id])


class _AnswersField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> dict[str, str]:
        try:
            return {
                str(key): str(stored) for key, stored in map(json.loads, filter(None, value or []))
            }
        except (ValueError, TypeError):
            raise forms.ValidationError("That is no choice of a venue.") from None


class AnswersForm(forms.Form):
    """Which of the dataset's venues the file's are."""

    match = _AnswersField(required=False)
    others = forms.ChoiceField(
        label="For each that you leave open",
        required=False,
        choices={
            "": "Ask me",
            AS_NEW: "Make a new venue",
            AS_SUGGESTED: "Take the first suggestion",
        },
    )
    seen = forms.IntegerField(required=False)  # the dataset's last import when the page was shown

    @staticmethod
    def data_for(answers: Answers) -> dict[str, Any]:
        return {
            "match": [answer_value(*one) for one in answers.venues.items()],
            "others": answers.others,
        }

    def answers(self) -> Answers:
        self.is_valid()
        return Answers(self.cleaned_data.get("match", {}), self.cleaned_data.get("others", ""))

"""The forms that take a file, and say how to read it."""

import json
from collections.abc import Mapping, Sequence
from typing import IO, Any

from django import forms

from annotation.services.datasets.additions.venue_matching import AS_NEW, AS_SUGGESTED, Answers
from annotation.uploaded import joined_upload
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
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (MS-DOS)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1257": "Baltic (Windows-1257)",
    "windows-1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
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


def _encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Encoding", required=False, choices={"": "Detected", **_ENCODINGS}
    )


class SideFilesForm(forms.BaseForm):
    """Lets the user say how to read a file of scores, grades, menus or truth."""

    side_files: Mapping[str, Sequence[str]]  # each file's form field → the fields to read from it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        automatic = forms.TextInput({"placeholder": "Automatic"})
        for file, names in self.side_files.items():
            for name in names:
                self.fields[f"{file}-{name}"] = forms.CharField(
                    label=f"Column for {name}", required=False, widget=automatic
                )
            self.fields[f"{file}-encoding"] = _encoding_field()

    def reading_fields(self) -> dict[str, list[forms.BoundField]]:
        return {
            file: [self[f"{file}-{name}"] for name in (*names, "encoding")]
            for file, names in self.side_files.items()
        }

    def read_options(self, file: str) -> ReadOptions:
        given = self.cleaned_data
        columns = {name: one for name in self.side_files[file] if (one := given[f"{file}-{name}"])}
        return ReadOptions(columns, given[f"{file}-encoding"])


class MappingForm(forms.Form):
    encoding = _encoding_field()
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
            self.fields["encoding"].widget.choices = [detected, *_ENCODINGS.items()]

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

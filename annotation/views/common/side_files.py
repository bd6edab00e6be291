"""The form fields that say how to read a file, where its columns or encoding are not found."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from modeling.files.options import ReadOptions

ENCODINGS = {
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


def encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Encoding", required=False, choices={"": "Detected", **ENCODINGS}
    )


class SideFilesForm(forms.BaseForm):
    """Lets the user say how to read a file of scores, grades, menus, truth or outputs."""

    side_files: Mapping[str, Sequence[str]]  # each file's form field → the fields to read from it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        automatic = forms.TextInput({"placeholder": "Automatic"})
        for file, names in self.side_files.items():
            for name in names:
                self.fields[f"{file}-{name}"] = forms.CharField(
                    label=f"Column for {name}", required=False, widget=automatic
                )
            self.fields[f"{file}-encoding"] = encoding_field()

    def option_fields(self) -> dict[str, list[forms.BoundField]]:
        return {
            file: [self[f"{file}-{name}"] for name in (*names, "encoding")]
            for file, names in self.side_files.items()
        }

    def read_options(self, file: str) -> ReadOptions:
        given = self.cleaned_data
        columns = {name: one for name in self.side_files[file] if (one := given[f"{file}-{name}"])}
        return ReadOptions(columns, given[f"{file}-encoding"])

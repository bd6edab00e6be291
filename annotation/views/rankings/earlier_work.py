"""Starts a form from the settings of the run or evaluation that `?like=ID` names."""

from typing import TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from annotation.models import StoredFile
from annotation.services.operations.files import read_stored
from annotation.views.common.side_files import SideFilesForm
from modeling.files.files import read_limited
from modeling.files.options import ReadOptions

Work = TypeVar("Work", bound=Model)


def start_from(request: HttpRequest, form: forms.BaseForm, work: QuerySet[Work]) -> Work | None:
    key = request.GET.get("like", "")
    earlier = work.filter(pk=key).first() if key.isdecimal() and len(key) < 19 else None
    for name, field in form.fields.items() if earlier else ():
        value = getattr(earlier, name, None)
        if isinstance(field, forms.CharField) and isinstance(value, list):
            value = " ".join(value)
        if value is not None:
            field.initial = value
            form.initial = {**form.initial, name: value}
    return earlier


def offer_again(form: SideFilesForm, name: str, file: StoredFile | None) -> None:
    """A page cannot fill in a file field, so the earlier file gets a tick box."""
    if file:
        form.fields[f"keep_{name}"] = forms.BooleanField(
            label=f"Use {file} again, unless I choose another", required=False, initial=True
        )


def side_file(
    form: SideFilesForm, name: str, earlier: StoredFile | None
) -> tuple[tuple[str, bytes] | None, ReadOptions]:
    """The name and content of the chosen file or the kept one, and how to read it."""
    options = form.read_options(name)
    if file := form.cleaned_data[name]:
        return (file.name, read_limited(file)), options
    if earlier and form.cleaned_data[f"keep_{name}"]:
        changed = options.columns or options.encoding
        return (earlier.name, read_stored(earlier)), options if changed else earlier.read_options
    return None, options

"""New study: of the user's own file."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.models.studies import Study
from annotation.models.studies.studies import lines_of
from annotation.services.studies.own_files import create_file_study
from annotation.views.common.side_files import SideFilesForm
from modeling.common.errors import InputError
from modeling.files.files import MAX_FILE_BYTES, TOO_LARGE, as_file
from modeling.files.outputs import OUTPUT_FIELDS, PAIR_FIELDS, PROMPT_FIELDS


class FileStudyForm(SideFilesForm, forms.ModelForm):
    side_files = {"file": (*PROMPT_FIELDS, *OUTPUT_FIELDS, *PAIR_FIELDS)}

    file = forms.FileField(
        label="File of outputs",
        widget=forms.FileInput({"data-limit": MAX_FILE_BYTES, "data-refusal": TOO_LARGE}),
    )
    questions = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "Which answer is better?"}),
        help_text="Up to five, one a line. Each gets its own results, and the first decides.",
    )
    systems = forms.CharField(
        label="Only these systems",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="One a line. Leave it empty to compare them all.",
    )
    pairs_per_matchup = forms.IntegerField(
        label="Most pairs for each two systems",
        required=False,
        min_value=1,
        help_text="Leave it empty to take them all.",
    )

    class Meta:
        model = Study
        fields = ["name", "noun", "markdown", *Study.DESIGN]
        labels = {"name": "Name (optional)"}

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, initial={"noun": "answer"})
        self.fields["noun"].required = False

    def create(self) -> Study:
        given = self.cleaned_data
        fields = {name: given[name] for name in self.Meta.fields if given[name] != ""}
        if questions := lines_of(given["questions"]):
            fields |= {"question": questions[0], "more_questions": "\n".join(questions[1:])}
        return create_file_study(
            given["file"].name,
            as_file(given["file"].file),
            options=self.read_options("file"),
            schemes=lines_of(given["systems"]),
            pairs_per_matchup=given["pairs_per_matchup"],
            **fields,
        )


def new_study(request: HttpRequest) -> HttpResponse:
    form = FileStudyForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            return redirect(form.create())
        except InputError as error:
            form.add_error("file", str(error))
    return render(request, "studies/new.html", {"form": form}, status=400 if form.errors else 200)

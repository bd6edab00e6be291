from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Dataset
from annotation.services.rankings.schemes import add_outside_scores
from annotation.views.common.side_files import SideFilesForm
from modeling.common.errors import InputError
from modeling.files.files import read_limited


class ScoresForm(SideFilesForm, forms.Form):
    side_files = {"file": ("review_id", "venue_id", "item", "score")}

    name = forms.CharField(
        label="Scheme name", max_length=40, help_text="Lower-case letters, digits, - and _."
    )
    file = forms.FileField(label="Scores file")


def outside_scores(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = ScoresForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        name, file = form.cleaned_data["name"], form.cleaned_data["file"]
        try:
            scores = add_outside_scores(
                dataset,
                name=name,
                file_name=file.name,
                content=read_limited(file),
                options=form.read_options("file"),
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if scores.warning:
                messages.warning(request, f"Added {name}. {scores.warning}")
            elif scores.kind == scores.Kind.ITEMS:
                messages.success(request, f"Added {name}. Choose it as a scheme on the Items tab.")
            else:
                messages.success(request, f"Added {name}. Start a run or an evaluation to use it.")
            return redirect("outside-scores", pk)
    context = {"dataset": dataset, "form": form}
    return render(request, "datasets/scores.html", context, status=400 if form.errors else 200)

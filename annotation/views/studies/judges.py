"""Uploading and removing a study's model judges. What they come to is among the results."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models.studies import Judge, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.judges import add_verdicts, remove_judge
from annotation.views.common.side_files import SideFilesForm
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.files import read_limited
from modeling.stats.judge_files import LONGEST_NAME


class VerdictsForm(SideFilesForm, forms.Form):
    side_files = {"file": ("choice", "pair", "prompt_id", "left", "right", "text_a", "text_b")}

    name = forms.CharField(
        label="Judge’s name (optional)",
        max_length=LONGEST_NAME,
        required=False,
        help_text="Give an earlier judge’s name to add to its verdicts.",
    )
    file = forms.FileField(label="Verdicts file")


def judge_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    form = VerdictsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            judges, notes = add_verdicts(
                study,
                name=form.cleaned_data["name"],
                file_name=file.name,
                content=read_limited(file),
                options=form.read_options("file"),
            )
        except (InputError, ConflictError) as error:
            form.add_error(None, str(error))
        else:
            said = [f"{one} has judged {counted(one.pair_count, 'pair')}." for one in judges]
            (messages.warning if notes else messages.success)(request, " ".join(said + notes))
            return redirect("judges", pk)
    context = {"study": study, "form": form, "judges": study.judges.defer("verdicts")}
    return render(request, "studies/judges.html", context, status=400 if form.errors else 200)


@require_POST
def judge_remove(request: HttpRequest, pk: int) -> HttpResponse:
    judge = get_object_or_404(Judge, pk=pk, study__published=True)
    remove_judge(judge)
    return redirect("judges", judge.study_id)

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Dataset, Job, LearnedScheme
from annotation.services.errors import ConflictError
from annotation.services.rankings.learning import start_learning, vote_supply
from annotation.services.rankings.runs import start_run
from annotation.views.common.paging import page_of
from annotation.views.rankings.runs import cancelled
from modeling.common.settings import RankSettings
from modeling.schemes import DEFAULT_SCHEME


class KindForm(forms.Form):
    simulated = forms.BooleanField(required=False)
    invented = forms.BooleanField(required=False)


class DatasetForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.visible(), empty_label=None)


def learning_home(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and (form := KindForm(request.POST)).is_valid():
        try:
            return redirect(start_learning(**form.cleaned_data))
        except ConflictError as error:
            messages.error(request, str(error))
            return redirect("learning")
    context = {"supply": vote_supply(), "page": page_of(request, LearnedScheme.visible(), 20)}
    return render(request, "rankings/learning/home.html", context)


def scheme_detail(request: HttpRequest, pk: int) -> HttpResponse:
    scheme = get_object_or_404(LearnedScheme.visible(), pk=pk)
    context = {"scheme": scheme, "job": scheme.job, "datasets": Dataset.visible()}
    return render(request, "rankings/learning/detail.html", context | {"report": scheme.report})


@require_POST
def scheme_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    return cancelled(request, get_object_or_404(LearnedScheme.visible(), pk=pk))


@require_POST
def scheme_rank(request: HttpRequest, pk: int) -> HttpResponse:
    """Starts a run with the scheme and its original, which a study can then compare."""
    scheme = get_object_or_404(LearnedScheme.visible(), pk=pk, job__status=Job.Status.FINISHED)
    form = DatasetForm(request.POST)
    if not form.is_valid():
        messages.error(request, "That dataset no longer exists. Choose another.")
        return redirect(scheme)
    schemes = [str(scheme.naming), DEFAULT_SCHEME]
    dataset = form.cleaned_data["dataset"]
    return redirect(start_run(dataset, settings=RankSettings(), schemes=schemes))

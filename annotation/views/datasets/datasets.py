from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import (
    Dataset,
    Evaluation,
    HandledMark,
    ItemRun,
    OwnerAnswer,
    OwnerLink,
    Run,
    Study,
    Upload,
    Vote,
)
from annotation.services.datasets.datasets import delete_dataset
from annotation.services.rankings.runs import start_run
from annotation.views.common.forms import RunForm
from annotation.views.common.paging import page_of
from annotation.views.datasets.upload_forms import FileForm
from annotation.views.datasets.uploads import received
from annotation.views.rankings.earlier_work import start_from
from annotation.views.studies.studies import with_vote_counts
from modeling.common.phrasing import counted


def dataset_list(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        return received(form)
    datasets = (
        Dataset.visible()
        .annotate(run_count=Count("runs", filter=Q(runs__deleted=False)))
        .order_by("-pk")
    )
    uploads = Upload.objects.filter(result=None).exclude(file=None)
    context = {"form": form, "page": page_of(request, datasets, 50), "uploads": uploads}
    return render(request, "datasets/list.html", context, status=400 if form.errors else 200)


def dataset_runs(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = RunForm(request.POST or None, dataset=dataset)
    earlier = start_from(request, form, Run.visible().filter(dataset=dataset))
    if form.is_valid():
        schemes = form.cleaned_data["schemes"]
        return redirect(start_run(dataset, settings=form.settings(), schemes=schemes))
    context = {
        "dataset": dataset,
        "form": form,
        "earlier": earlier,
        "runs": Run.visible().filter(dataset=dataset).select_related("last_import__file"),
        "has_additions": dataset.imports.count() > 1,
        "studies": with_vote_counts(Study.visible().filter(source__dataset=dataset)),
    }
    return render(request, "datasets/runs.html", context, status=400 if form.errors else 200)


def dataset_delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    if request.method == "POST":
        delete_dataset(dataset)
        messages.success(request, f"Deleted “{dataset}”.")
        return redirect("datasets")
    kept = {
        "run": Run.visible(),
        "item run": ItemRun.visible(),
        "evaluation": Evaluation.visible(),
        "handled mark": HandledMark.standing(),
        "owner’s answer": OwnerAnswer.objects.all(),
    }
    counts = {noun: rows.filter(dataset=dataset).count() for noun, rows in kept.items()}
    context = {
        "dataset": dataset,
        "studies": with_vote_counts(Study.visible().filter(source__dataset=dataset)),
        "work": [counted(count, noun) for noun, count in counts.items() if count],
        "link_count": OwnerLink.objects.filter(venue__dataset=dataset).count(),
        "vote_count": Vote.objects.filter(annotator__study__source__dataset=dataset).count(),
    }
    return render(request, "datasets/delete.html", context)

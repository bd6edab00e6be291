"""From a chosen file, through its preview, to its import."""

from typing import IO, Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Dataset, Import, Upload
from annotation.services.datasets.additions.outcomes import IN_DOUBT, Outcome
from annotation.services.datasets.additions.undoing import (
    lost_links,
    obstacle_to_undoing,
    undo_import,
)
from annotation.services.datasets.additions.venue_matching import Answers
from annotation.services.datasets.imports import (
    cancel_upload,
    preview_file,
    receive_upload,
    start_import,
    with_earlier_choices,
)
from annotation.services.errors import ConflictError
from annotation.services.operations.files import opened_file
from annotation.services.owners.follow_up import said_of_new_reviews
from annotation.services.owners.overviews import overview_of, want_findings
from annotation.views.datasets.upload_forms import AnswersForm, FileForm, MappingForm, answer_value
from modeling.files.options import ReadOptions

_SHOWN_COLUMNS = 60
_FEW_VENUES, _SHOWN_VENUES = 8, 50
_MOST_OPTIONS = 5000  # over all the lists of venues on a page


def received(form: FileForm, dataset: Dataset | None = None) -> HttpResponse:
    file_name, content = form.cleaned_data["file"]
    name = form.cleaned_data["name"]
    return redirect(
        receive_upload(file_name=file_name, content=content, dataset=dataset, name=name)
    )


def dataset_files(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        return received(form, dataset)
    imports = list(dataset.imports.select_related("file").order_by("-pk"))
    context = {
        "dataset": dataset,
        "form": form,
        "imports": imports,
        "uploads": dataset.uploads.filter(result=None).exclude(file=None),
    }
    return render(request, "datasets/files.html", context, status=400 if form.errors else 200)


def upload_detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("dataset", "job"), pk=pk)
    dataset = upload.dataset
    if upload.result and dataset:
        brings_findings = upload.result.changes_reviews and overview_of(dataset)
        if brings_findings or dataset.imports.first() == upload.result:
            return redirect(dataset)
        return redirect("dataset-files", dataset.pk)
    adds_to = dataset if dataset and dataset.published else None
    if upload.is_waiting and upload.file:
        with opened_file(upload.file) as content:
            return _preview(request, upload, content, adds_to)
    return render(request, "datasets/importing.html", {"upload": upload, "adds_to": adds_to})


def _preview(
    request: HttpRequest, upload: Upload, content: IO[bytes], adds_to: Dataset | None
) -> HttpResponse:
    form = MappingForm(request.POST or MappingForm.data_for(upload.read_options))
    choices = AnswersForm(request.POST or AnswersForm.data_for(Answers(**upload.answers)))
    options, answers = form.options(), choices.answers()
    preview = preview_file(content, options, adds_to, answers)
    form.offer(preview, with_earlier_choices(options, adds_to))
    last_import = adds_to.imports.latest("pk").pk if adds_to else None
    plan = listed = preview.plan
    if not plan and not preview.problem:
        listed = _stored_plan(upload, options, last_import)
        plan = listed if answers == Answers(**upload.answers) else None

    confirmed, checks = "confirm" in request.POST, "check" in request.POST
    ready = not preview.problem and not (plan and plan.doubtful_venue_count)
    if confirmed and choices.cleaned_data.get("seen") not in (None, last_import):
        messages.warning(request, "The dataset has changed meanwhile. This is the plan now.")
    elif form.is_valid() and ((confirmed and ready) or (checks and not preview.problem)):
        try:
            if upload.dataset and not adds_to:
                want_findings(upload.dataset)  # so that its page fills with no further step
            start_import(upload, options, preview, answers, dry_run=checks)
        except ConflictError as error:
            messages.error(request, str(error))
        else:
            return redirect(upload)
    cells = dict(list(preview.cells.items())[:_SHOWN_COLUMNS])
    context = {
        "upload": upload,
        "adds_to": adds_to,
        "form": form,
        "choices": choices,
        "preview": preview,
        "plan": plan,
        "last_import": last_import,
        "reviews": list(zip(preview.reviews, preview.days, strict=True)),
        "header": list(cells),
        "rows": list(zip(*cells.values(), strict=True)),
    }
    if adds_to and listed:
        context |= _venue_choices(listed, answers, adds_to)
    return render(request, "datasets/preview.html", context, status=400 if confirmed else 200)


def _stored_plan(upload: Upload, options: ReadOptions, last_import: int | None) -> Outcome | None:
    """What a worker found for a large file, if it read it like this for the dataset as it is."""
    same = MappingForm.data_for(options) == MappingForm.data_for(upload.read_options)
    plan = Outcome(**upload.plan) if upload.plan and same else None
    return plan if plan and plan.last_import == last_import else None


def _venue_choices(plan: Outcome, answers: Answers, dataset: Dataset) -> dict[str, Any]:
    shown, unlisted = plan.venues[:_SHOWN_VENUES], dict(answers.venues)
    everyone = []
    if len(shown) * dataset.venue_count <= _MOST_OPTIONS:
        everyone = [(one.key, one.full_name) for one in dataset.current_venues().order_by("name")]
    rows = []
    for venue in shown:
        answer, match = unlisted.pop(venue["venue_id"], None), venue["match"]
        likely = [match] if match else venue["candidates"]
        labels = {one["venue_id"]: one["label"] for one in likely} | {"": ""} | dict(everyone)
        settled = match["venue_id"] if match else None if venue["outcome"] == IN_DOUBT else ""
        options = [
            # What was found without an answer stays none, so that it follows the other choices.
            (
                "" if key == settled and answer is None else answer_value(venue["venue_id"], key),
                label,
                key == (settled if answer is None else answer),
            )
            for key, label in labels.items()
        ]
        rows.append((venue, options, settled is None and answer is None))
    total = plan.matched_venue_count + plan.created_venue_count + plan.doubtful_venue_count
    return {
        "venues": rows,
        "folded": total == plan.matched_venue_count > _FEW_VENUES and not answers.venues,
        "unshown_count": total - len(rows),
        "offers_others": plan.doubtful_venue_count > 1 or answers.others,
        "unlisted_answers": [answer_value(*one) for one in unlisted.items()],
    }


@require_POST
def upload_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=pk)
    adds_to = Dataset.visible().filter(uploads=upload).first()
    try:
        cancel_upload(upload)
    except ConflictError as error:
        messages.error(request, str(error))
        return redirect(upload)
    messages.success(request, f"Nothing of “{upload}” was imported.")
    return redirect("dataset-files", adds_to.pk) if adds_to else redirect("datasets")


def import_undo(request: HttpRequest, pk: int) -> HttpResponse:
    source = Import.objects.filter(dataset__published=True, pk=pk).first()
    if source is None:
        if request.method != "POST":
            raise Http404
        messages.success(request, "That has been undone already.")  # a second press
        return redirect("datasets")
    dataset = source.dataset
    if request.method == "POST":
        name = f"“{source}”" if source.file_id else "the merge"
        try:
            undo_import(source)
        except ConflictError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, f"Took back {name}.")
        return redirect("dataset-files", dataset.pk)
    context = {"dataset": dataset, "source": source, "obstacle": obstacle_to_undoing(source)}
    if not context["obstacle"]:
        work = dataset.runs, dataset.item_runs, dataset.opinion_runs, dataset.evaluations
        context |= {
            "work_count": sum(one.filter(last_import=source).count() for one in work),
            "link_count": lost_links(source).count(),
            "loses_follow_up": any(said.exists() for said in said_of_new_reviews(source)),
        }
    return render(request, "datasets/undo.html", context)

"""From a chosen file, through its preview, to its import."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import Dataset, Upload
from annotation.services.errors import ConflictError
from annotation.services.files import read_stored
from annotation.services.imports import cancel_upload, preview_file, receive_upload, start_import
from annotation.views.upload_forms import FileForm, MappingForm

_SHOWN_COLUMNS = 60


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
    context = {
        "dataset": dataset,
        "form": form,
        "imports": dataset.imports.select_related("file").order_by("-pk"),
        "uploads": dataset.uploads.filter(result=None).exclude(file=None),
    }
    return render(request, "datasets/files.html", context, status=400 if form.errors else 200)


def upload_detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("dataset", "job"), pk=pk)
    dataset = upload.dataset
    if upload.result and dataset:
        is_first = dataset.imports.first() == upload.result
        return redirect(dataset) if is_first else redirect("dataset-files", dataset.pk)
    adds_to = dataset if dataset and dataset.published else None
    context: dict[str, object] = {"upload": upload, "adds_to": adds_to}
    if upload.job or not upload.file:
        return render(request, "datasets/importing.html", context)

    form = MappingForm(request.POST)
    preview = preview_file(read_stored(upload.file), form.options(), dataset)
    form.offer(preview)
    confirmed = "confirm" in request.POST
    if confirmed and form.is_valid() and not preview.problem:
        try:
            start_import(upload, form.options(), preview)
        except ConflictError as error:
            messages.error(request, str(error))
        else:
            return redirect(upload)
    cells = dict(list(preview.cells.items())[:_SHOWN_COLUMNS])
    context |= {
        "form": form,
        "preview": preview,
        "reviews": list(zip(preview.reviews, preview.days, strict=True)),
        "header": list(cells),
        "rows": list(zip(*cells.values(), strict=True)),
    }
    return render(request, "datasets/preview.html", context, status=400 if confirmed else 200)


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

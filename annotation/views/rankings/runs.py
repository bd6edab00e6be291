from contextlib import suppress

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import ItemRun, Job, LearnedScheme, Run, Topic
from annotation.services.errors import ConflictError
from annotation.services.operations.jobs import cancel_job, retry_job
from annotation.services.rankings.runs import name_topic, start_run
from annotation.services.rankings.schemes import schemes_of
from annotation.views.common.charts import line_chart
from annotation.views.common.forms import NameForm
from modeling.schemes import label_of


def finished_run(pk: int) -> Run:
    return get_object_or_404(Run.visible(), pk=pk, job__status=Job.Status.FINISHED)


def run_detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.visible(), pk=pk)
    context = {"run": run, "chart": line_chart(run.objective) if run.objective else None}
    return render(request, "rankings/runs/detail.html", context)


def cancelled(request: HttpRequest, work: Run | ItemRun | LearnedScheme) -> HttpResponse:
    try:
        cancel_job(work.job)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect(work)


@require_POST
def run_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    return cancelled(request, get_object_or_404(Run.visible(), pk=pk))


@require_POST
def run_again(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.visible(), pk=pk)
    known = schemes_of(run.dataset)
    if gone := [label_of(name) for name in run.schemes if name not in known]:
        messages.warning(request, f"Deleted since: {', '.join(gone)}. Check the other settings.")
        return redirect(f"{reverse('dataset-runs', args=[run.dataset_id])}?like={run.pk}#settings")
    return redirect(start_run(run.dataset, settings=run.settings, schemes=run.schemes))


def progress_of(job: Job) -> JsonResponse:
    return JsonResponse({"active": job.active, "progress": job.progress, "message": job.message})


@never_cache
def job_progress(request: HttpRequest, pk: int) -> JsonResponse:
    return progress_of(get_object_or_404(Job, pk=pk))


@require_POST
def job_retry(request: HttpRequest, pk: int) -> HttpResponse:
    with suppress(ConflictError):  # a second press; the page shows how the job stands
        retry_job(get_object_or_404(Job, pk=pk))
    page = request.POST.get("next", "")
    return HttpResponseRedirect(page if url_has_allowed_host_and_scheme(page, None) else "/")


def topic_list(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk)
    total = run.topic_set.aggregate(total=Sum("review_count"))["total"]
    topics = [(topic, topic.review_count / total) for topic in run.topic_set.all()]
    return render(request, "rankings/runs/topics.html", {"run": run, "topics": topics})


@require_POST
def topic_rename(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    topic = get_object_or_404(Topic, run=finished_run(pk), number=number)
    form = NameForm(request.POST)
    if not form.is_valid():
        return HttpResponse(" ".join(map(str, form["name"].errors)), "text/plain", status=400)
    name_topic(topic, form.cleaned_data["name"])
    if request.headers.get("X-Partial"):
        return HttpResponse("Saved", "text/plain")
    return redirect(f"{reverse('topics', args=[pk])}#topic-{number}")

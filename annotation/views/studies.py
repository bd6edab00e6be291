"""Setting a study up and running it. Its results are in dashboard.py."""

from collections import defaultdict
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import Job, Run, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.results import published_pairs
from annotation.services.studies import create_study, discard_study, set_study_status
from annotation.views.forms import StudyForm
from annotation.views.paging import page_of
from annotation.views.runs import finished_run
from modeling.errors import InputError
from modeling.stats.shares import tally
from modeling.stats.votes import UNDECIDED


def with_vote_counts(studies: QuerySet[Study]) -> QuerySet[Any]:
    return studies.annotate(vote_count=Sum("annotators__vote_count", default=0)).order_by("-pk")


def study_list(request: HttpRequest) -> HttpResponse:
    context = {
        "page": page_of(request, with_vote_counts(Study.visible()), 50),
        "latest_run": Run.visible().filter(job__status=Job.Status.FINISHED).first(),
    }
    return render(request, "studies/list.html", context)


def study_create(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk)
    form = StudyForm(request.POST or None, run=run)
    if form.is_valid():
        chosen = {name: form.cleaned_data[name] for name in ("scheme_a", "scheme_b", "name")}
        try:
            return redirect(create_study(run, settings=form.settings(), **chosen))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"run": run, "form": form}
    return render(request, "studies/create.html", context, status=400 if form.errors else 200)


def study_detail(request: HttpRequest, pk: int) -> HttpResponse:
    """Leads to the page that matters most at this stage."""
    study = get_object_or_404(Study.visible(), pk=pk)
    return redirect("pairs" if study.status == Study.Status.DRAFT else "results", pk)


def pair_list(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    page = page_of(request, published_pairs(study), 30)
    votes = Vote.unblinded(study.pk, study.schemes).filter(pair__in=[pair.pk for pair in page])
    voters: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for vote in votes.select_related("annotator"):
        voters[vote.pair_id][vote.choice].append(str(vote.annotator))  # type: ignore[attr-defined]
    rows = []
    for pair in page:
        by_choice = voters[pair.pk]
        counts = tally((c for c, names in by_choice.items() for _ in names), study.schemes)
        sides = zip(study.schemes, (pair.review_a, pair.review_b), strict=True)
        rows.append(
            {
                "pair": pair,
                "sides": [(s, review, by_choice[s], counts.share[s]) for s, review in sides],
                "undecided": by_choice[UNDECIDED],
            }
        )
    venue_count = published_pairs(study).order_by().values("venue").distinct().count()
    context = {"study": study, "page": page, "rows": rows, "venue_count": venue_count}
    return render(request, "studies/pairs.html", context)


@never_cache
def invitation(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    context = {
        "study": study,
        "address": settings.SAMR_ADDRESS,
        "page": page_of(request, study.annotators.all(), 100),
    }
    return render(request, "studies/invite.html", context)


@require_POST
def study_status(request: HttpRequest, pk: int, status: Study.Status) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    try:
        set_study_status(study, status)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect("invite", pk) if study.status == Study.Status.OPEN else redirect(study)


@require_POST
def study_discard(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    try:
        discard_study(study)
    except ConflictError as error:
        messages.error(request, str(error))
        return redirect(study)
    messages.success(request, f"Discarded “{study}”.")
    return redirect("study-create", study.run_id)

"""Asks before deleting a run, an evaluation or a scheme, and says what that changes."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotation.models import Evaluation, ItemRun, LearnedScheme, OutsideScores, Run
from annotation.services.errors import ConflictError
from annotation.services.rankings.deletions import (
    Deletable,
    delete,
    links_left_unranked,
    obstacle_to_deleting,
)
from modeling.common.phrasing import counted

_RANKINGS_STAY = "Finished runs and evaluations keep what it gave them."


def _delete(request: HttpRequest, subject: Deletable, effect: str, listing: str) -> HttpResponse:
    obstacle, status = "", 200
    if request.method == "POST":
        try:
            delete(subject)
        except ConflictError as error:
            obstacle, status = str(error), 409
        else:
            messages.success(request, f"Deleted “{subject}”.")
            return redirect(listing)
    context = {
        "subject": subject,
        "effect": effect,
        "obstacle": obstacle or obstacle_to_deleting(subject),
        "back": subject.get_absolute_url() if hasattr(subject, "get_absolute_url") else listing,
    }
    return render(request, "delete.html", context, status=status)


def run_delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run.visible(), pk=pk)
    effect = "This removes its rankings, topics and fitted model. The reviews stay."
    if count := links_left_unranked(run).count():
        effect += f" {counted(count, 'owner link')} will go back to the usual order."
    return _delete(request, run, effect, reverse("dataset-runs", args=[run.dataset_id]))


def item_run_delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(ItemRun.visible(), pk=pk)
    effect = "This removes its rankings of items, from owners' pages too. The menus stay."
    return _delete(request, run, effect, reverse("items", args=[run.dataset_id]))


def evaluation_delete(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation.visible(), pk=pk)
    listing = reverse("evaluations", args=[evaluation.dataset_id])
    return _delete(request, evaluation, "This removes its report and any grades file.", listing)


def scores_delete(request: HttpRequest, pk: int) -> HttpResponse:
    scores = get_object_or_404(OutsideScores, pk=pk, dataset__published=True)
    effect = f"This removes the scheme and its file, and frees its name. {_RANKINGS_STAY}"
    return _delete(request, scores, effect, reverse("outside-scores", args=[scores.dataset_id]))


def scheme_delete(request: HttpRequest, pk: int) -> HttpResponse:
    scheme = get_object_or_404(LearnedScheme.visible(), pk=pk)
    effect = f"No new run or study can then use it. The votes stay. {_RANKINGS_STAY}"
    return _delete(request, scheme, effect, reverse("learning"))

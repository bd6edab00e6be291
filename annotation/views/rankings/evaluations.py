from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models import Dataset, Evaluation, OwnerAnswer
from annotation.services.errors import ConflictError
from annotation.services.rankings.evaluations import (
    cancel_evaluation,
    retry_evaluation,
    start_evaluation,
)
from annotation.services.rankings.reports import results_of
from annotation.views.common.forms import RunForm
from annotation.views.common.side_files import SideFilesForm
from annotation.views.rankings.earlier_work import offer_again, side_file, start_from
from annotation.views.rankings.reports import report_context
from annotation.views.rankings.runs import progress_of
from modeling.common.errors import InputError
from modeling.common.settings import MixSettings

_MIX_NUMBERS = ["datasets", "pseudo_venues", "planted_reviews", "own_reviews"]


class EvaluationForm(SideFilesForm, RunForm):
    side_files = {"grades": ("review_id", "grade")}

    grades = forms.FileField(
        label="Grades file (optional)",
        required=False,
        help_text="A file with review_id and grade: 0 for routine, higher for more unexpected.",
    )
    owner_answers = forms.BooleanField(
        label="Use the owners’ answers as grades",
        required=False,
        help_text="“News to me” counts as 1 and “Knew it” as 0, as they stand now.",
    )
    large_categories = forms.MultipleChoiceField(
        required=False, help_text="Default: the three with the most venues."
    )
    small_categories = forms.MultipleChoiceField(required=False, help_text="Default: all others.")

    class Meta:
        model = Evaluation
        fields = [*RunForm.Meta.fields, *_MIX_NUMBERS]

    def __init__(self, *args: Any, dataset: Dataset) -> None:
        super().__init__(*args, dataset=dataset, left_out=())
        if not OwnerAnswer.objects.filter(dataset=dataset).exists():
            del self.fields["owner_answers"]
        sizes = (
            dataset.current_venues()
            .exclude(category="")
            .values_list("category")
            .annotate(n=Count("pk"))
        )
        choices = [(name, f"{name} ({size})") for name, size in sizes.order_by("-n", "category")]
        for name in ("large_categories", "small_categories"):
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def mix_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in Evaluation.MIX_SETTINGS]


def evaluation_list(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.visible(), pk=pk)
    form = EvaluationForm(request.POST or None, request.FILES or None, dataset=dataset)
    evaluations = Evaluation.visible().filter(dataset=dataset)
    earlier = start_from(request, form, evaluations)
    kept = earlier.grades_file if earlier else None
    offer_again(form, "grades", kept)
    form.initial["owner_answers"] = "answers" in request.GET
    if form.is_valid():
        given = form.cleaned_data
        try:
            answers = given.get("owner_answers", False)
            grades, options = side_file(form, "grades", None if answers else kept)
            evaluation = start_evaluation(
                dataset,
                settings=form.settings(),
                mix=MixSettings(**{name: given[name] for name in Evaluation.MIX_SETTINGS}),
                schemes=given["schemes"],
                grades=grades,
                options=options,
                owner_answers=answers,
            )
            return redirect(evaluation)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"dataset": dataset, "form": form, "evaluations": evaluations, "earlier": earlier}
    return render(
        request, "rankings/evaluations/list.html", context, status=400 if form.errors else 200
    )


def evaluation_detail(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation.visible(), pk=pk)
    context: dict[str, Any] = {"evaluation": evaluation, "job": evaluation.job}
    if evaluation.report:
        results = results_of(evaluation)
        context |= report_context(request, results) | {"is_mixed": results.is_mixed}
    return render(request, "rankings/evaluations/detail.html", context)


@never_cache
def evaluation_progress(request: HttpRequest, pk: int) -> JsonResponse:
    return progress_of(get_object_or_404(Evaluation.visible(), pk=pk).job)


@require_POST
def evaluation_retry(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation.visible(), pk=pk)
    with suppress(ConflictError):  # a second press
        retry_evaluation(evaluation)
    return redirect(evaluation)


@require_POST
def evaluation_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation.visible(), pk=pk)
    try:
        cancel_evaluation(evaluation)
    except ConflictError as error:
        messages.error(request, str(error))
    return redirect(evaluation)

"""Who has joined a study, how they behave, and who is left out of the results."""

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotation.models.studies import Annotator, Study, Vote
from annotation.services.studies.people import set_excluded, with_conduct
from annotation.services.studies.voting.voters import is_paid
from annotation.views.common.paging import page_of

_PEOPLE_A_PAGE, _EVENTS_SHOWN = 50, 50


class ExclusionForm(forms.Form):
    note = forms.CharField(max_length=500, required=False)


@never_cache
def people(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    page = page_of(request, study.annotators.all(), _PEOPLE_A_PAGE)
    counts = dict(study.annotators.order_by().values_list("outcome").annotate(Count("pk")))
    context = {
        "study": study,
        "page": page,
        "people": list(with_conduct(page)),
        "outcomes": [(one, counts[one]) for one in Annotator.Outcome if one in counts],
        "paid": is_paid(study),
        "surplus_count": Vote.surplus([study]).count(),
        "events": study.events.select_related("annotator").order_by("-pk")[:_EVENTS_SHOWN],
    }
    return render(request, "studies/people.html", context)


@require_POST
def exclusion(request: HttpRequest, pk: int, excluded: bool) -> HttpResponse:
    annotator = get_object_or_404(Annotator, pk=pk, study__in=Study.visible())
    form = ExclusionForm(request.POST)
    if form.is_valid():
        set_excluded(annotator, excluded, by=request.user.get_username(), **form.cleaned_data)
        outcome = "are left out of the results, and kept" if excluded else "count again"
        messages.success(request, f"The votes of {annotator} {outcome}.")
    else:
        messages.error(request, f"Nothing was changed. {form.errors['note'][0]}")
    page = (annotator.number - 1) // _PEOPLE_A_PAGE + 1
    return redirect(f"{reverse('people', args=[annotator.study_id])}?page={page}")

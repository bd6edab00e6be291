"""A study's results: the verdict, the paper's Tables 7 and 8, and Bangdiwala's chart."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.cache import never_cache

from annotation.models.studies import Study
from annotation.roles import is_admin
from annotation.services.studies.results import results_of
from annotation.views.studies import judges, reports
from annotation.views.studies.result_sections import sections

_MOST_ROWS = 20


@never_cache
def results(request: HttpRequest, pk: int) -> HttpResponse:
    """With `since`, the version that a page shows, this gives only the part that has changed."""
    study = get_object_or_404(Study.visible(), pk=pk)
    version = f"{study.state}-{study.revision}"
    since = request.GET.get("since")
    if since == version:
        return HttpResponse(status=204)
    chosen = {name: request.GET.get(name, "") for name in ("row", "column")}
    numbers = [str(number) for number, _ in enumerate(study.questions, start=1)]
    question = numbers.index(asked) if (asked := request.GET.get("question")) in numbers else 0
    context = sections(
        study, question, results_of(study, question), _MOST_ROWS, chosen, named=is_admin(request)
    )
    template = "studies/results/_live.html" if since else "studies/results.html"
    return render(request, template, context | {"version": version, "dashboard": True})


urlpatterns = [
    path("studies/<int:pk>/results/", results, name="results"),
    path("studies/<int:pk>/report.html", reports.report_page, name="report"),
    path("studies/<int:pk>/report.zip", reports.report_archive, name="report-archive"),
    path("studies/<int:pk>/judges/", judges.judge_list, name="judges"),
    path("judges/<int:pk>/remove/", judges.judge_remove, name="judge-remove"),
]

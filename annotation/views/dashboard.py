"""A study's results: the paper's Tables 7 and 8, and Bangdiwala's chart."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotation.models import Annotator, Study
from annotation.services.results import votes_of
from annotation.views.charts import agreement_boxes
from modeling.errors import InputError
from modeling.stats.agreement import agreement_tables
from modeling.stats.summary import Summary, summarise
from modeling.stats.votes import Vote

_MOST_IN_HEAT_MAP = 30
_SHADES = 10


def results(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    votes = votes_of(study)
    try:
        summary = summarise(votes, study.schemes)
    except InputError as error:
        return render(request, "studies/results.html", {"study": study, "problem": error})
    by_number = {str(annotator.number): annotator for annotator in study.annotators.all()}
    people = [by_number[number] for number in summary.annotators]
    context = {
        "study": study,
        "summary": summary,
        "people": people,
        "tallies": zip(people, summary.annotators.values(), strict=True),
    }
    if len(people) > 1:
        context["heat_map"] = _heat_map(summary, people)
        context["chart"] = _chart(request, summary, people, votes)
    return render(request, "studies/results.html", context)


def _heat_map(summary: Summary, people: list[Annotator]) -> list[tuple[Annotator, list[Any]]]:
    busiest = sorted(range(len(people)), key=lambda place: -people[place].vote_count)
    shown = sorted(busiest[:_MOST_IN_HEAT_MAP])

    def cell(row: int, column: int) -> tuple[Annotator, float | None, int]:
        b = summary.bangdiwala_b[row][column]
        return people[column], b, min(int((b or 0) * _SHADES), _SHADES - 1)

    return [(people[row], [cell(row, column) for column in shown]) for row in shown]


def _chart(
    request: HttpRequest, summary: Summary, people: list[Annotator], votes: list[Vote]
) -> dict[str, Any]:
    numbers = list(summary.annotators)
    row, column = (
        numbers.index(given) if (given := request.GET.get(name, "")) in numbers else default
        for default, name in enumerate(("row", "column"))
    )
    chart: dict[str, Any] = {"row": people[row], "column": people[column]}
    if row == column:
        return chart
    table = agreement_tables(votes, [numbers[row], numbers[column]], summary.schemes)[0, 1]
    return chart | {
        "b": summary.bangdiwala_b[row][column],
        "common": int(table.sum()),
        "agreed": int(table.trace()),
        "agreed_on": zip(summary.schemes, table.diagonal().tolist(), strict=True),
        "boxes": agreement_boxes(table) if table.any() else [],
    }

"""What the pages of an evaluation and of an item run show of a report."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils.safestring import mark_safe

from modeling.evaluation.chart import chart_svg
from modeling.evaluation.report import Report
from modeling.evaluation.report_tables import comparisons_table, is_clear, units_table
from modeling.evaluation.results import Results

_UNITS_ON_A_PAGE = 25


def chosen_measure(request: HttpRequest, report: Report) -> str:
    asked = request.GET.get("measure", "")
    return asked if asked in report.metrics else report.headline


def report_context(request: HttpRequest, results: Results) -> dict[str, Any]:
    report = results.report
    measure = chosen_measure(request, report)
    context = {
        "report": report,
        "measure": measure,
        "measure_label": report.metrics[measure],
        "winner": report.winner and report.label(report.winner),
        "best": report.label(report.best) if report.best else "the best",
        "chart": mark_safe(chart_svg(report, measure, for_page=True)),  # its writer escapes
        "meanings": [(report.metrics[name], text) for name, text in report.meanings.items()],
        "rows": [
            (report.label(scheme), scheme in report.fitted, figures.values(), figures[measure])
            for scheme, figures in report.schemes.items()
        ],
    }
    if report.comparisons:
        context |= {"comparisons": comparisons_table(report, measure), **_grid(report, measure)}
    if report.units:
        places = Paginator(range(report.unit_count), _UNITS_ON_A_PAGE)
        context["values_page"] = page = places.get_page(request.GET.get("values"))
        context["values"] = units_table(report, measure, list(page))
    return context


def _grid(report: Report, measure: str) -> dict[str, Any]:
    """A row for each scheme, with how it fares against each that comes after it."""
    found = {(one.first, one.second): one for one in report.comparisons if one.measure == measure}
    firsts, seconds = (list(dict.fromkeys(side)) for side in zip(*found, strict=True))

    def cell(pair: tuple[str, str]) -> tuple[Any, bool]:
        return found.get(pair), pair in found and is_clear(found[pair])

    return {
        "grid_headings": list(map(report.label, seconds)),
        "grid": [(report.label(a), [cell((a, b)) for b in seconds]) for a in firsts],
    }

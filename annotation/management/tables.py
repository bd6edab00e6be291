"""Tables for the terminal."""

import json
from collections.abc import Iterator
from dataclasses import asdict

from annotation.management.files import write_output
from modeling.common.phrasing import p_value
from modeling.evaluation.report import Report
from modeling.evaluation.report_tables import interval_text, mean_and_deviation


def aligned(rows: list[list[str]]) -> Iterator[str]:
    """Names go on the left, and figures on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        yield "  ".join([name.ljust(widths[0]), *padded]).rstrip()


def print_report(report: Report, *, as_json: bool) -> None:
    lines = [json.dumps(asdict(report), indent=2)] if as_json else _lines(report)
    write_output(None, (f"{line}\n" for line in lines))


def _lines(report: Report) -> Iterator[str]:
    rows = [["Scheme", *report.metrics.values(), "95% interval", "p vs chance", "p vs best"]]
    for scheme, figures in report.schemes.items():
        main = figures[report.headline]
        rows.append(
            [
                scheme,
                *map(mean_and_deviation, figures.values()),
                interval_text(main.interval),
                *map(p_value, (main.p_against_chance, main.p_against_best)),
            ]
        )
    yield from aligned(rows)
    yield from ("", report.verdict, "")
    yield from (f"{report.metrics[name]}: {text}" for name, text in report.meanings.items())
    yield (
        f"Brackets hold standard deviations over {report.unit}s, which take two or more. The "
        f"interval and the tests are of {report.metrics[report.headline]}."
    )
    yield "A p under 0.05 is a clear difference: from shuffled orders, or by Wilcoxon's test" + (
        f" from {report.best}." if report.best else "."
    )
    yield from report.all_notes
    yield from (f"Left out: {reason}" for reason in report.unavailable.values())

"""A study's report, to keep or pass on. It needs no server, and gives annotators by number only."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from annotation.downloads import download, zip_download
from annotation.models.studies import Study
from annotation.services.studies.results import results_of
from annotation.views.common.inline import inline
from annotation.views.studies.result_sections import sections
from modeling.evaluation.vote_tables import vote_charts, vote_tables
from modeling.files.writing import csv_chunks
from modeling.stats.summary import Summary
from modeling.stats.tables import Table

_MOST_ROWS = 100
_STYLES = ("base", "admin", "charts")
_PACKAGES = ("samr-platform", "numpy", "scipy", "django")

Facts = list[tuple[str, object]]


def report_page(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    page = _page(study, _summaries(study))
    return download([page], f"study-{pk}-report.html", "text/html; charset=utf-8")


def report_archive(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    summaries = _summaries(study)
    marks = {"simulated": study.simulated, "invented": study.invented}
    files = {"report.html": _page(study, summaries)}
    for number, summary in enumerate(summaries, start=1):
        folder = f"question-{number}/" if number > 1 else ""
        files |= {folder + name: text for name, text in _files(summary, marks)}
    for plain in _study_tables(study):
        rows = ([*row, *marks.values()] for row in plain.rows)
        files[f"tables/{plain.name}.csv"] = "".join(csv_chunks([*plain.columns, *marks], rows))
    return zip_download(f"study-{pk}-report", files.items())


def _summaries(study: Study) -> list[Summary]:
    return [results_of(study, question) for question in range(len(study.questions))]


def _files(summary: Summary, marks: dict[str, bool]) -> Iterator[tuple[str, str]]:
    yield "results.json", summary.to_json(simulated=marks["simulated"], matrix=False).decode()
    for table in vote_tables(summary, marks):
        yield f"tables/{table.name}.csv", table.csv()
        yield f"tables/{table.name}.tex", table.latex()
    yield from ((f"charts/{name}", chart) for name, chart in vote_charts(summary, marks))


def _page(study: Study, summaries: list[Summary]) -> str:
    styles = inline(*(f"css/{name}.css" for name in _STYLES))
    parts = [
        sections(study, question, summary, _MOST_ROWS, chosen={}, named=False)
        for question, summary in enumerate(summaries)
    ]
    extra = {
        "parts": [render_to_string("studies/results/_sections.html", part) for part in parts],
        "styles": styles.text,
        "styles_digest": styles.digest,
        "facts": _facts(study),
        "history": study.events.filter(annotator=None),
    }
    return render_to_string("studies/report.html", parts[0] | extra)


def _study_tables(study: Study) -> Iterator[Table]:
    facts = [(part, *fact) for part, listed in _facts(study).items() for fact in listed]
    yield Table("design", dict.fromkeys(["part", "setting", "value"], str), list(facts))
    # A note on an exclusion is free text, which may name the person.
    events = study.events.values_list("created_at", "action", "annotator__number", "note")
    yield Table(
        "log",
        dict.fromkeys(["at", "action", "annotator", "note"], str),
        [(at.isoformat(), what, who, "" if who else note) for at, what, who, note in events],
    )


def _facts(study: Study) -> dict[str, Facts]:
    cap, source = study.votes_per_pair, study.origin.facts if study.origin else {}
    labelled = zip(study.schemes, study.labels, strict=True)
    names = (name if name == label else f"{label} ({name})" for name, label in labelled)
    design: Facts = [
        ("Schemes" if study.origin else "Systems", ", ".join(names)),
        ("Question", study.question),
        ("Further questions", study.more_questions),
        ("Instructions", study.instructions),
        ("Choice of pairs", study.get_sampling_display() if study.origin else ""),
        ("File", study.file_name),
        ("Sampling", "Adaptive" if study.is_adaptive else "Even"),
        ("Pairs", study.pair_count),
        *source.get("Design", ()),
        ("Shortfall", study.shortfall),
        (
            "Votes for each pair",
            cap or ("No limit" if study.is_adaptive else "Everyone sees every pair"),
        ),
        ("Votes for each person", study.votes_per_person or "No limit"),
        ("Planned votes", "" if study.is_adaptive else study.planned_votes),
        ("Early stopping", "Yes" if study.stop_early else "No"),
        ("Practice pairs", study.practice_count),
        ("Attention checks", study.attention_count),
        ("Seed of the sample, sides and order", study.seed),
    ]
    versions: Facts = [(name, version(name)) for name in _PACKAGES]
    return {
        "Design": [(name, value) for name, value in design if value != ""],
        **{part: list(facts) for part, facts in source.items() if part != "Design"},
        "Versions that made this report": [*versions, ("Python", platform.python_version())],
    }

"""A study's report, to keep or pass on. It needs no server, and gives annotators by number only."""

import platform
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from annotation.downloads import download, zip_download
from annotation.models import Study
from annotation.services.studies.results import results_of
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
    page = _page(study, results_of(study))
    return download([page], f"study-{pk}-report.html", "text/html; charset=utf-8")


def report_archive(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = get_object_or_404(Study.visible(), pk=pk)
    summary = results_of(study)
    marks = {"simulated": study.simulated, "invented": study.invented}
    files = {
        "report.html": _page(study, summary),
        "results.json": summary.to_json(simulated=study.simulated, matrix=False).decode(),
    }
    for table in vote_tables(summary, marks):
        files |= {
            f"tables/{table.name}.csv": table.csv(),
            f"tables/{table.name}.tex": table.latex(),
        }
    for plain in _study_tables(study):
        rows = ([*row, *marks.values()] for row in plain.rows)
        files[f"tables/{plain.name}.csv"] = "".join(csv_chunks([*plain.columns, *marks], rows))
    files |= {f"charts/{name}": chart for name, chart in vote_charts(summary, marks)}
    return zip_download(f"study-{pk}-report", files.items())


def _page(study: Study, summary: Summary) -> str:
    files = (Path(str(finders.find(f"css/{name}.css"))) for name in _STYLES)
    styles = "".join(file.read_text("utf-8") for file in files)
    context = sections(study, summary, most_rows=_MOST_ROWS, named=False, chosen={})
    extra = {
        "styles": styles,
        "styles_digest": b64encode(sha256(styles.encode()).digest()).decode(),
        "facts": _facts(study),
        "history": study.events.filter(annotator=None),
    }
    return render_to_string("studies/report.html", context | extra)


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
    design: Facts = [
        ("Schemes", ", ".join(f"{study.label_of(name)} ({name})" for name in study.schemes)),
        ("Question", study.question),
        ("Instructions", study.instructions),
        ("Choice of pairs", study.get_sampling_display()),
        ("Pairs", study.pair_count),
        *source.get("Design", ()),
        ("Shortfall", study.shortfall),
        ("Votes for each pair", cap or "Everyone sees every pair"),
        ("Votes for each person", study.votes_per_person or "No limit"),
        ("Planned votes", study.planned_votes),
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

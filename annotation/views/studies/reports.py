"""A study's report, to keep or pass on. It needs no server, and gives annotators by number only."""

import io
import platform
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.staticfiles import finders
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from annotation.downloads import download
from annotation.models import Study
from annotation.services.studies.results import results_of
from annotation.views.studies.result_sections import sections
from modeling.files.writing import csv_chunks
from modeling.stats.summary import Summary
from modeling.stats.tables import Table, every_table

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
    summary, content = results_of(study), io.BytesIO()
    marks = {"simulated": study.simulated, "invented": study.invented}
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        archive.writestr("report.html", _page(study, summary))
        archive.writestr("results.json", summary.to_json(simulated=study.simulated, matrix=False))
        for table in (*every_table(summary), *_study_tables(study)):
            rows = ([*row, *marks.values()] for row in table.rows)
            # Excel reads UTF-8 only after a byte order mark.
            text = "".join(csv_chunks([*table.columns, *marks], rows)).encode("utf-8-sig")
            archive.writestr(f"tables/{table.name}.csv", text)
    return download([content.getvalue()], f"study-{pk}-report.zip", "application/zip")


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

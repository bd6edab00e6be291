"""The tables and charts of a study's votes, for a paper."""

from collections.abc import Iterator, Mapping

import numpy as np

from modeling.common.phrasing import decimal, percent
from modeling.evaluation.chart import Bar, bar_chart
from modeling.evaluation.tables import Cell, Layout, ResultTable
from modeling.stats.intervals import defined
from modeling.stats.shares import Tally
from modeling.stats.summary import Summary
from modeling.stats.tables import every_table

MARKS = {"simulated": "These votes are simulated.", "invented": "The texts are invented."}
MOST_SCHEME_COLUMNS = 8
_WIDEST_MATRIX = 15


def _warning(marks: Mapping[str, bool]) -> str:
    return " ".join(MARKS[name] for name, applies in marks.items() if applies)


def vote_tables(summary: Summary, marks: Mapping[str, bool]) -> Iterator[ResultTable]:
    """Each of `marks` becomes a last column."""
    narrow = len(summary.schemes) <= MOST_SCHEME_COLUMNS
    for table in every_table(summary):
        # The first paper's Tables 7 and 8, where they fit on a page.
        wide = by_annotator(summary) if table.name == "by_annotator" and narrow else []
        wide = agreement_matrix(summary) if table.name == "between_annotators" else wide
        headings, *rows = wide or table.written()
        worded = 1 if wide else sum(type(one) is str for one in table.rows[0])
        yield ResultTable(
            table.name,
            table.name.replace("_", " ").capitalize(),
            _warning(marks),
            [*table.columns, *marks],
            [(*row, *marks.values()) for row in table.rows],
            Layout(headings, [list(map(Cell, row)) for row in rows], worded),
        )


def vote_charts(summary: Summary, marks: Mapping[str, bool]) -> Iterator[tuple[str, str]]:
    """The file name and SVG of each chart whose figures are defined."""

    def chance(score: float) -> float:
        return score / (1 + score)

    shares = [
        Bar(name, share, summary.share_interval[name])
        for name in ([] if summary.withheld else summary.schemes)
        if (share := summary.pooled_share[name]) is not None
    ]
    strengths = summary.bradley_terry or []
    # Strengths of groups that never met have no common scale.
    comparable = len({one.group for one in strengths}) == 1
    chances = [
        Bar(one.scheme, chance(one.score), one.interval and list(map(chance, one.interval)))
        for one in strengths
        if comparable and one.score is not None
    ]
    for name, bars, label in (
        ("shares", shares, "Share of decided votes."),
        ("bradley_terry", chances, "Chance of beating an average rival."),
    ):
        if bars:
            yield f"{name}.svg", bar_chart(bars, f"{label} {_warning(marks)}".strip(), 0.5)


def by_annotator(summary: Summary) -> list[list[str]]:
    def tally_row(name: str, tally: Tally) -> list[str]:
        cells = [f"{tally.votes[s]} ({percent(tally.share[s])})" for s in summary.schemes]
        return [name, *cells, str(tally.undecided)]

    return [
        ["Annotator", *summary.schemes, "Undecided"],
        *(tally_row(name, tally) for name, tally in summary.annotators.items()),
        tally_row("Pooled", summary.total),
        ["Mean share", *map(percent, summary.mean_share.values()), ""],
    ]


def agreement_matrix(summary: Summary) -> list[list[str]]:
    names = list(summary.annotators)
    if not 1 < len(names) <= _WIDEST_MATRIX:
        return []
    matrix = summary.between(np.unique(summary.votes.annotator))
    rows = [[decimal(defined(b)) for b in row] for row in matrix]
    for place, row in enumerate(rows):
        row[place] = ""
    named = ([name, *row] for name, row in zip(names, rows, strict=True))
    return [["Bangdiwala's B", *names], *named]

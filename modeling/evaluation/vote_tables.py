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
_LONGEST_HEADINGS = 80  # characters in all. A wider table would be shrunk past reading
_ON_OFFER = "A share is of the decided votes in which that one was on offer."
_CAPTIONS = {
    "shares": (
        "Shares of the decided votes",
        "The mean weighs every annotator the same, and the pooled share every vote.",
    ),
    "bradley_terry": (
        "Bradley-Terry scores",
        "Twice the score wins two votes in three. Scores compare only within a group.",
    ),
    "head_to_head": ("Head to head", "A share is of the decided votes between the two."),
    "agreement": ("Agreement between annotators", "On the decided votes."),
    "by_category": ("Shares by category", _ON_OFFER),
    "by_venue_id": ("Shares by venue or prompt", _ON_OFFER),
    "biases": ("Side and length", "The share of the decided votes that went to that text."),
    "by_annotator": ("Votes by annotator", ""),
    "between_annotators": ("Agreement between each two annotators", "On pairs that both decided."),
    "judges": ("Model judges against people", "The share of people's votes that agree."),
    "judges_rankings": ("Places by people and by model judges", "On the pairs that both judged."),
}


def _warning(marks: Mapping[str, bool]) -> str:
    return " ".join(MARKS[name] for name, applies in marks.items() if applies)


def vote_tables(summary: Summary, marks: Mapping[str, bool]) -> Iterator[ResultTable]:
    """Each of `marks` becomes a last column."""
    names = summary.schemes
    narrow = len(names) <= MOST_SCHEME_COLUMNS and sum(map(len, names)) <= _LONGEST_HEADINGS
    for table in every_table(summary):
        # The first paper's Tables 7 and 8, where they fit on a page.
        wide = by_annotator(summary) if table.name == "by_annotator" and narrow else []
        wide = agreement_matrix(summary) if table.name == "between_annotators" else wide
        headings, *rows = wide or table.written()
        worded = 1 if wide else table.text_columns
        title, meaning = _CAPTIONS[table.name]
        caption = (
            meaning,
            "Low and high are the ends of a 95% interval." * ("low" in table.columns),
            "Sampling was adaptive, so most pairs are the leader's." * bool(summary.withheld),
            _warning(marks),
        )
        yield ResultTable(
            table.name,
            title,
            " ".join(filter(None, caption)),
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
    for name, bars, label, level in (
        ("shares", shares, "Share of decided votes.", 1 / max(len(summary.schemes), 2)),
        ("bradley_terry", chances, "Chance of beating an average rival.", 0.5),
    ):
        if bars:
            yield f"{name}.svg", bar_chart(bars, f"{label} {_warning(marks)}".strip(), level)


def by_annotator(summary: Summary) -> list[list[str]]:
    """Only the counts, where shares are withheld."""
    shared = not summary.withheld

    def tally_row(name: str, tally: Tally) -> list[str]:
        cells = (
            str(tally.votes[one]) + f" ({percent(tally.share[one])})" * shared
            for one in summary.schemes
        )
        return [name, *cells, str(tally.undecided)]

    return [
        ["Annotator", *summary.schemes, "Undecided"],
        *(tally_row(name, tally) for name, tally in summary.annotators.items()),
        tally_row("Pooled", summary.total),
        *[["Mean share", *map(percent, summary.mean_share.values()), ""]] * shared,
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

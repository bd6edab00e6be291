from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from annotation.management.base import SamrCommand
from annotation.management.file_options import add_reading_options, read_with
from annotation.management.files import write_output
from annotation.management.tables import aligned
from modeling.common.phrasing import NO_FIGURE, counted, decimal, percent
from modeling.files.votes import read_votes
from modeling.stats import tables
from modeling.stats.intervals import defined
from modeling.stats.shares import Tally
from modeling.stats.summary import Summary, summarise
from modeling.stats.wording import bias_findings, strength_notes

_WIDEST_MATRIX = 15
_MOST_SCHEME_COLUMNS = 8
_MOST_GROUP_ROWS = 60


class Command(SamrCommand):
    help = "Report the verdict of a file of votes, with shares, intervals, agreement and biases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("votes", help="A file with annotator, pair and choice; - for stdin.")
        add_reading_options(parser)
        parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        file = read_with(read_votes, options["votes"], options)
        summary = summarise(file.votes, file.design)
        if summary.excluded_votes:
            self.note(f"Left out {counted(summary.excluded_votes, 'excluded vote')}.")
        if options["json"]:
            parts = [summary.to_json(simulated=file.simulated, indent=True).decode()]
        else:
            parts = ["These votes are simulated."] if file.simulated else []
            parts += filter(None, map("\n".join, _report(summary)))
        write_output(None, ["\n\n".join(parts), "\n"])


def _report(summary: Summary) -> Iterator[Iterable[str]]:
    words = summary.words
    yield [f"{words.headline}.", *words.findings, *words.caveats]
    yield _written(tables.shares_table(summary))
    yield [
        "The tables' intervals are for one look, and allow for other annotators where there are "
        f"several. {NO_FIGURE} marks a figure that too few votes bear on."
    ]
    yield _written(tables.strengths_table(summary))
    yield strength_notes(summary.bradley_terry or [])
    narrow = len(summary.schemes) <= _MOST_SCHEME_COLUMNS
    if narrow:
        yield _written(tables.matchups_table(summary)) if len(summary.schemes) > 2 else []
        yield _by_annotator(summary)
    yield _matrix(summary)
    yield _written(tables.agreement_levels_table(summary))
    yield bias_findings(summary.side_bias, summary.length_bias)
    long = [] if narrow else ["annotator"]
    for name, groups in (("category", summary.by_category()), ("venue", summary.by_venue())):
        if len(groups) * len(summary.schemes) > _MOST_GROUP_ROWS:
            long.append(name)
        else:
            yield _written(tables.groups_table(name, groups))
    if long:
        yield [f"Add --json for the results by {' and by '.join(long)}."]


def _written(table: tables.Table) -> Iterable[str]:
    return aligned(table.written()) if table.rows else []


def _by_annotator(summary: Summary) -> Iterable[str]:
    def tally_row(name: str, tally: Tally) -> list[str]:
        cells = [f"{tally.votes[s]} ({percent(tally.share[s])})" for s in summary.schemes]
        return [name, *cells, str(tally.undecided)]

    return aligned(
        [
            ["Annotator", *summary.schemes, "Undecided"],
            *(tally_row(name, tally) for name, tally in summary.annotators.items()),
            tally_row("Pooled", summary.total),
            ["Mean share", *map(percent, summary.mean_share.values()), ""],
        ]
    )


def _matrix(summary: Summary) -> Iterable[str]:
    names = list(summary.annotators)
    if not 1 < len(names) <= _WIDEST_MATRIX:
        return []
    matrix = summary.between(np.unique(summary.votes.annotator))
    rows = [[decimal(defined(b)) for b in row] for row in matrix]
    for place, row in enumerate(rows):
        row[place] = ""
    named = ([name, *row] for name, row in zip(names, rows, strict=True))
    return aligned([["Bangdiwala's B", *names], *named])

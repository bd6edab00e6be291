"""`agreement`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Unpack

from modeling.common.phrasing import NO_FIGURE, counted
from modeling.evaluation.tables import ResultTable
from modeling.evaluation.vote_tables import (
    MARKS,
    MOST_SCHEME_COLUMNS,
    agreement_matrix,
    by_annotator,
    vote_charts,
    vote_tables,
)
from modeling.stats import tables
from modeling.stats.judge_files import FURTHER_CHOICES, read_verdicts
from modeling.stats.judges import Verdicts
from modeling.stats.summary import Summary, summarise
from modeling.stats.vote_files import read_votes
from modeling.stats.wording import bias_findings, strength_notes
from samr_platform.library.calls import Call, FileOptions
from samr_platform.library.display import Block, Grid
from samr_platform.library.sources import Source
from samr_platform.library.tables import Figures

_MOST_GROUP_ROWS = 60


@dataclass(frozen=True, repr=False, kw_only=True)
class Agreement(Figures, Summary):
    """The figures of a study's results page. None stands for one that is undefined."""

    simulated: bool = field(repr=False)
    input_notes: Sequence[str] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return json.loads(self.to_json(simulated=self.simulated))

    def _tables(self) -> Iterator[ResultTable]:
        return vote_tables(self, {"simulated": True} if self.simulated else {})

    def _files(self) -> Iterator[tuple[str, str]]:
        yield from super()._files()
        yield from vote_charts(self, {"simulated": self.simulated})

    def _blocks(self) -> Iterator[Block]:
        yield [MARKS["simulated"]] if self.simulated else []
        yield from _report(self)


def agreement(
    votes: Source, *, judge: Source | None = None, **options: Unpack[FileOptions]
) -> Agreement:
    """The verdict of some votes, with shares, intervals, agreement and biases.

    `votes` is a path, a list of dicts or a data frame with annotator, pair and choice. `judge` has
    a program's verdicts on the same pairs, to compare with those votes.
    """
    with Call(options, FileOptions) as call:
        file = call.read(read_votes, votes)
        judges: list[Verdicts] = []
        if judge is not None:
            columns = call.options.get("columns", {})
            if columns.get("choice") in FURTHER_CHOICES:  # the judge must answer the same question
                call.options["columns"] = {"judge.choice": columns["choice"], **columns}
            known: dict[str, Any] = {
                "pairs": file.known_pairs,
                "schemes": file.votes.schemes,
                "judge": "The judge",
            }
            verdicts = call.read(partial(read_verdicts, **known), judge, "judge")
            call.note(*verdicts.notes)
            judges = verdicts.questions[0]
        summary = summarise(file.votes, file.design, judges)
        if summary.excluded_votes:
            call.note(f"Left out {counted(summary.excluded_votes, 'excluded vote')}.")
    return Agreement(**vars(summary), simulated=file.simulated, input_notes=call.notes)


def _report(summary: Summary) -> Iterator[Block]:
    words = summary.words
    yield [f"{words.headline}.", *words.findings, *words.caveats]
    narrow = len(summary.schemes) <= MOST_SCHEME_COLUMNS
    # Among many, a share of all votes mostly shows how often a scheme was on offer.
    yield _written(tables.shares_table(summary)) if narrow or not summary.bradley_terry else []
    yield [
        summary.withheld
        or "The tables' intervals are for one look, and allow for other annotators where there are "
        f"several. {NO_FIGURE} marks a figure that too few votes bear on."
    ]
    yield _written(tables.strengths_table(summary))
    yield strength_notes(summary.bradley_terry or [])
    if narrow:
        yield _written(tables.matchups_table(summary)) if len(summary.schemes) > 2 else []
        yield [] if summary.withheld else Grid(by_annotator(summary))
    yield Grid(matrix) if (matrix := agreement_matrix(summary)) else []
    yield _written(tables.agreement_levels_table(summary))
    yield bias_findings(summary.side_bias, summary.length_bias)
    for judge in summary.judges:
        yield judge.findings()
    yield _written(tables.judges_tables(summary.judges)[0])
    long = [] if narrow else ["head_to_head"] * bool(summary.head_to_head) + ["by_annotator"]
    for name, groups in (("category", summary.by_category()), ("venue_id", summary.by_venue())):
        if len(groups) * len(summary.schemes) > _MOST_GROUP_ROWS:
            long.append(f"by_{name}")
        else:
            yield _written(tables.groups_table(name, groups))
    if long:
        yield [f"These tables are too long to show unless you ask by name: {', '.join(long)}."]


def _written(table: tables.Table) -> Block:
    return Grid(table.written(), range(table.text_columns)) if table.rows else []

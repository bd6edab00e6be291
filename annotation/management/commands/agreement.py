import json
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from annotation.management.base import SamrCommand
from annotation.management.files import read_file, write_output
from annotation.management.tables import aligned
from modeling.phrasing import counted, decimal, percent
from modeling.reading.votes import read_votes
from modeling.stats.shares import Tally
from modeling.stats.summary import Summary, summarise

_WIDEST_MATRIX = 15


class Command(SamrCommand):
    help = "Report each scheme's share of the votes, and Bangdiwala's B between annotators."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("votes", help="CSV or JSON Lines with annotator, pair and choice.")
        parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        file = read_votes(read_file(options["votes"]))
        if file.excluded:
            self.note(f"Left out {counted(file.excluded, 'excluded vote')}.")
        summary = summarise(file.votes, file.schemes)
        if options["json"]:
            lines = [json.dumps(asdict(summary) | {"simulated": file.simulated}, indent=2)]
        else:
            lines = ["These votes are simulated.", ""] if file.simulated else []
            lines += _report(summary)
        write_output(None, (f"{line}\n" for line in lines))


def _report(summary: Summary) -> Iterator[str]:
    def tally_row(name: str, tally: Tally) -> list[str]:
        cells = [f"{tally.votes[s]} ({percent(tally.share[s])})" for s in summary.schemes]
        return [name, *cells, str(tally.undecided)]

    yield from aligned(
        [
            ["Annotator", *summary.schemes, "Undecided"],
            *(tally_row(name, tally) for name, tally in summary.annotators.items()),
            tally_row("Pooled", summary.total),
            ["Mean share", *map(percent, summary.mean_share.values()), ""],
        ]
    )
    yield ""
    names = list(summary.annotators)
    if 1 < len(names) <= _WIDEST_MATRIX:
        rows = [
            [
                name,
                *(
                    "-" if other == name else decimal(b)
                    for other, b in zip(names, row, strict=True)
                ),
            ]
            for name, row in zip(names, summary.bangdiwala_b, strict=True)
        ]
        yield from aligned([["Bangdiwala's B", *names], *rows])
        yield ""
    yield f"Mean Bangdiwala's B: {decimal(summary.mean_bangdiwala_b)}"

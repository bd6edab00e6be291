"""List each venue's incidents in a period, and what changed from its own past."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from samr_platform.commands.options import add_output_options, add_review_options, writer
from samr_platform.library.periods import changes
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--since", required=True, metavar="DATE", help="The period's first day: 2024-03-01."
    )
    parser.add_argument("--until", metavar="DATE", help="Its last day. Default: the latest.")
    add_output_options(parser)
    add_review_options(parser)


def run(file: Source, output: Path | None, format: str | None, **options: Any) -> None:
    write = writer(output, format, file)
    found = changes(file, **options)
    write(found.columns, found.exported_rows)

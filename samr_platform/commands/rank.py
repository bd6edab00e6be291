"""Rank each venue's reviews. Rank 1 is the most unexpected."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.schemes import DEFAULT_SCHEME, SCHEMES
from samr_platform.commands.options import add_output_options, add_run_options, writer
from samr_platform.library.rankings import rank
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheme",
        action="append",
        help=f"One of {', '.join(SCHEMES)}. Repeat it for several. Default: {DEFAULT_SCHEME}.",
    )
    add_output_options(parser)
    add_run_options(parser)


def run(file: Source, output: Path | None, format: str | None, **options: Any) -> None:
    write = writer(output, format, file, *(options["scores"] or {}).values())
    ranked = rank(file, **options)
    write(ranked.columns, ranked.exported_rows)

"""Rank each venue's reviews. Rank 1 is the most unexpected."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.common.settings import RankSettings
from modeling.files.isolation import do_while_reading
from modeling.files.reviews import Review
from modeling.schemes import DEFAULT_SCHEME, SCHEMES
from modeling.schemes.ranking import prepare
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
    if any(name.startswith("samr-") for name in options["scheme"] or ()):
        do_while_reading(_load_solver)
    ranked = rank(file, **options)
    write(ranked.columns, ranked.exported_rows)


def _load_solver() -> None:
    """By a tiny fit. Loading takes nearly as long as reading a file of the paper's size."""
    reviews = [Review("cold soup", venue_id="a"), Review("warm beer", venue_id="b")]
    SCHEMES["samr-vt"].score(prepare(reviews, RankSettings(topics=2, rounds=1, min_count=1)))

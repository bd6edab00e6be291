"""List the review pairs on which two schemes disagree."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.common.settings import PairSettings
from modeling.schemes import SCHEMES
from samr_platform.commands.options import (
    add_output_options,
    add_run_options,
    add_setting_options,
    writer,
)
from samr_platform.library.rankings import SAMPLINGS, pairs
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--schemes",
        nargs=2,
        required=True,
        metavar=("A", "B"),
        help=f"Two of {', '.join(SCHEMES)}. A ranks review_a higher, and B review_b.",
    )
    parser.add_argument(
        "--sampling",
        choices=SAMPLINGS,
        default="extreme",
        help="The widest disagreements, or a sample of them drawn by --seed. Default: extreme.",
    )
    add_setting_options(parser, PairSettings)
    add_output_options(parser)
    add_run_options(parser)


def run(file: Source, output: Path | None, format: str | None, **options: Any) -> None:
    write = writer(output, format, file, *(options["scores"] or {}).values())
    chosen = pairs(file, **options)
    write(chosen.columns, chosen.exported_rows)

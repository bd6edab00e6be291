"""Measure schemes on pseudo-venues, as in the paper, or against a file of grades."""

from argparse import ArgumentParser
from typing import Any

from modeling.common.settings import MixSettings
from samr_platform.commands.options import (
    add_run_options,
    add_setting_options,
    input_file,
    print_report,
)
from samr_platform.library.evaluations import evaluate
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grades", type=input_file, metavar="FILE", help="Has review_id and grade columns."
    )
    parser.add_argument("--scheme", action="append", help="May be repeated. Default: all.")
    parser.add_argument("--json", action="store_true", help="Print every figure as JSON.")
    add_setting_options(parser, MixSettings)
    for size, default in (("large", "the three with most venues"), ("small", "all others")):
        parser.add_argument(
            f"--{size}-category",
            dest=f"{size}_categories",
            action="append",
            metavar="NAME",
            help=f"May be repeated. Default: {default}.",
        )
    add_run_options(parser)


def run(file: Source, json: bool, **options: Any) -> None:
    print_report(evaluate(file, **options), as_json=json)

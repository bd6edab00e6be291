"""Report the verdict of a file of votes, with shares, intervals, agreement and biases."""

from argparse import ArgumentParser
from typing import Any

from samr_platform.commands.options import (
    add_file_options,
    add_report_options,
    input_file,
    reporter,
)
from samr_platform.library.sources import Source
from samr_platform.library.votes import agreement


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "votes", type=input_file, help="A file with annotator, pair and choice; - for stdin."
    )
    parser.add_argument(
        "--judge", type=input_file, help="A program's verdicts on the same pairs, to compare."
    )
    add_file_options(parser)
    add_report_options(parser, "shares", of_reviews=False)


def run(votes: Source, **options: Any) -> None:
    show = reporter(options)
    show(agreement(votes, **options))

"""Report the verdict of a file of votes, with shares, intervals, agreement and biases."""

from argparse import ArgumentParser
from typing import Any

from samr_platform.commands.options import add_file_options, input_file, print_report
from samr_platform.library.sources import Source
from samr_platform.library.votes import agreement


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "votes", type=input_file, help="A file with annotator, pair and choice; - for stdin."
    )
    add_file_options(parser)
    parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")


def run(votes: Source, json: bool, **options: Any) -> None:
    print_report(agreement(votes, **options), as_json=json)

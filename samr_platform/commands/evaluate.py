"""Measure schemes on pseudo-venues, as in the paper, or against a file of grades."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.common.errors import InputError
from modeling.common.settings import MixSettings
from modeling.evaluation.results import NOTHING_MIXED
from samr_platform.commands.options import (
    add_report_options,
    add_run_options,
    add_scores_option,
    add_setting_options,
    input_file,
    reporter,
    writer,
)
from samr_platform.library.evaluations import MixOptions, evaluate, mixed_datasets
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grades", type=input_file, metavar="FILE", help="Has review_id and grade columns."
    )
    parser.add_argument("--scheme", action="append", help="May be repeated. Default: all.")
    add_report_options(parser, "comparisons")
    parser.add_argument(
        "--export-mixed",
        type=Path,
        metavar="OUT",
        help="Measure nothing, but write the mixed datasets for an outside ranker.",
    )
    add_scores_option(parser, "--mixed-scores", "Add a scheme NAME from its scores for those.")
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


def run(file: Source, export_mixed: Path | None, **options: Any) -> None:
    show = reporter(options)
    if not export_mixed:
        show(evaluate(file, **options))
        return
    if options["grades"]:
        raise InputError(NOTHING_MIXED)
    write = writer(export_mixed, None, file)
    mixing = {name: options[name] for name in ("seed", *MixOptions.__annotations__)}
    mixed = mixed_datasets(file, **mixing)
    write(mixed.columns, mixed.exported_rows)

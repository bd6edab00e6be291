"""Rank each venue's dishes, or each city's attractions, from its reviews."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings
from modeling.items.schemes import DEFAULT_ITEM_SCHEME, ITEM_SCHEMES
from samr_platform.commands.options import (
    add_menu_option,
    add_output_options,
    add_report_options,
    add_review_options,
    add_scores_option,
    add_setting_options,
    input_file,
    reporter,
    writer,
)
from samr_platform.library.dishes import items
from samr_platform.library.saving import check_output
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheme",
        action="append",
        help=f"One of {', '.join(ITEM_SCHEMES)}. Repeat it for several. "
        f"Default: {DEFAULT_ITEM_SCHEME}, or all with --truth.",
    )
    parser.add_argument(
        "--save-menu", type=Path, metavar="OUT", help="Also write the items, to edit as a menu."
    )
    parser.add_argument(
        "--save-statistics",
        type=Path,
        metavar="OUT",
        help="Also write the dataset's statistics, as .csv, .jsonl or .tex.",
    )
    parser.add_argument(
        "--truth",
        type=input_file,
        metavar="FILE",
        help="Print NDCG against venue_id, item and mean_stars.",
    )
    add_scores_option(parser, "--scores", "Make a scheme NAME from venue_id, item and score.")
    add_report_options(parser, "venues")
    parser.add_argument(
        "--positive-words", type=input_file, metavar="FILE", help="Replaces the built-in list."
    )
    add_setting_options(parser, ItemSettings)
    add_menu_option(parser)
    add_output_options(parser)
    add_review_options(parser)


def run(
    file: Source,
    output: Path | None,
    format: str | None,
    save_menu: Path | None,
    save_statistics: Path | None,
    **options: Any,
) -> None:
    sources = file, options["menu"], options["truth"], *(options["scores"] or {}).values()
    write, write_menu = writer(output, format, *sources), writer(save_menu, None, *sources)
    if output and save_menu and output.resolve() == save_menu.resolve():
        raise InputError("--output and --save-menu name the same file.")
    if not options["truth"] and any(options[one] for one in ("json", "table", "save_report")):
        raise InputError(
            "--json, --table and --save-report go with --truth. For rankings, use --format jsonl."
        )
    if save_statistics:  # a bad destination is refused before the work starts
        check_output(
            save_statistics, "csv" if save_statistics.suffix == ".tex" else None, sources=sources
        )
    show = reporter(options)

    ranked = items(file, **options)
    if save_menu:
        write_menu(ranked.menu.columns, ranked.menu.exported_rows)
    if save_statistics:
        ranked.statistics.save(save_statistics)
    if output or not ranked.evaluation:
        write(ranked.columns, ranked.exported_rows)
    if ranked.evaluation:
        show(ranked.evaluation)

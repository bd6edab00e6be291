"""The options that several commands take, and where their results go."""

import json
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from modeling.common.errors import InputError
from modeling.common.settings import AGGREGATES, HELP, RankSettings
from modeling.files.options import DATE_ORDERS, RATING_SCALES
from modeling.files.writing import EXTENSIONS, FORMATS, Row
from samr_platform.library.saving import check_folder, check_output, write_file
from samr_platform.library.sources import Source
from samr_platform.library.tables import Figures


def input_file(path: str) -> Source:
    return sys.stdin.buffer if path == "-" else path


class _Named(Action):
    """Gathers the uses of a NAME=VALUE option into a dict."""

    def __call__(self, parser: ArgumentParser, found: Namespace, given: Any, *_: Any) -> None:
        name, equals, value = given.partition("=")
        example, value_of = self.const
        if not equals:
            option = self.option_strings[0]
            raise InputError(f"{option} takes {self.metavar}, such as {example}={given}.")
        setattr(found, self.dest, (getattr(found, self.dest) or {}) | {name: value_of(value)})


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        dest="columns",
        action=_Named,
        const=("text", str),
        metavar="FIELD=COLUMN",
        help="Read a field from this column, or with FIELD= from none. May be repeated. "
        "For another option's file, start with its name: menu.item=Dish.",
    )
    parser.add_argument(
        "--encoding",
        action="append",
        metavar="NAME",
        help="Such as utf-8 or windows-1252, or menu.utf-8. Default: detected.",
    )


def add_review_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=input_file, help="A file or folder of reviews; - for stdin.")
    add_file_options(parser)
    parser.add_argument("--date-order", choices=DATE_ORDERS, help="How to read 01/02/2024.")
    parser.add_argument("--rating-scale", type=int, choices=RATING_SCALES, help="The best rating.")
    parser.add_argument("--venue-name", metavar="NAME", help="For reviews that name no venue.")
    parser.add_argument("--rejects", metavar="OUT", help="Write the rows left out, and why.")
    parser.add_argument(
        "--progress", action="store_const", const=_print_step, help="Print each step on a line."
    )


def _print_step(message: str, share: float) -> None:
    print(message, file=sys.stderr)


def add_setting_options(parser: ArgumentParser, settings: type) -> None:
    for field in fields(settings):
        if field.name in HELP:
            parser.add_argument(
                f"--{field.name.replace('_', '-')}",
                type=type(field.default),
                choices=AGGREGATES if field.name == "aggregate" else None,
                metavar=None if field.name == "aggregate" else "N",
                help=f"{HELP[field.name]} Default: {field.default}.",
            )


def add_scores_option(parser: ArgumentParser, option: str, help: str) -> None:
    parser.add_argument(
        option, action=_Named, const=("mine", input_file), metavar="NAME=FILE", help=help
    )


def add_run_options(parser: ArgumentParser) -> None:
    add_scores_option(
        parser,
        "--scores",
        "Make a scheme NAME from an outside ranker's review_id and score columns.",
    )
    add_setting_options(parser, RankSettings)
    parser.add_argument(
        "--stop-words",
        type=input_file,
        metavar="LIST",
        help="english, none, or a file of words to ignore. Default: by the reviews' languages.",
    )
    add_review_options(parser)


def add_menu_option(parser: ArgumentParser) -> None:
    parser.add_argument("--menu", type=input_file, help="A file with venue_id and item columns.")


def add_output_options(parser: ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, help=f"A {EXTENSIONS} file. Default: stdout.")
    parser.add_argument("--format", choices=FORMATS, help="Default: as --output ends, or csv.")


def add_report_options(parser: ArgumentParser, example: str, *, of_reviews: bool = True) -> None:
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--json", action="store_true", help="Print every figure as JSON.")
    shown.add_argument("--table", metavar="NAME", help=f"Print one table, such as {example}.")
    parser.add_argument(
        "--save-report",
        metavar="FOLDER",
        help="Also write every table as CSV and LaTeX, and any charts as SVG.",
    )
    if of_reviews:
        parser.add_argument(
            "--invented", action="store_true", help="Mark the report's reviews as made up."
        )


def writer(
    output: Path | None, chosen_format: str | None, *sources: object
) -> Callable[[Sequence[str], Iterable[Row]], None]:
    """What writes columns and rows. A bad destination is refused now, before the work starts."""
    chunks = check_output(output, chosen_format, sources=sources).chunks

    def write(columns: Sequence[str], rows: Iterable[Row]) -> None:
        if output:
            write_file(output, chunks(columns, rows))
        else:
            _print(chunks(columns, rows))

    return write


def reporter(options: dict[str, Any]) -> Callable[[Figures], None]:
    """Takes the report's options out of the others, and gives what saves and prints it."""
    as_json, table, folder = (options.pop(name) for name in ("json", "table", "save_report"))
    if folder:
        check_folder(folder)

    def show(report: Figures) -> None:
        if folder:
            report.save(folder)
        _print([_shown(report, table, as_json=as_json), "\n"])

    return show


def _shown(report: Figures, table: str | None, *, as_json: bool) -> str:
    if as_json:
        return json.dumps(report.to_dict(), indent=2, ensure_ascii=False)
    return str(report.table(table) if table else report)


def _print(chunks: Iterable[str]) -> None:
    """In UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.writelines(map(str.encode, chunks))
    sys.stdout.buffer.flush()

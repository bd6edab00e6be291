"""The options that say how to read a command's files."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from annotation.management.files import read_file
from modeling.common.errors import InputError
from modeling.files.options import ColumnQuestion, ReadOptions

T = TypeVar("T")
_SIDE_FILES = "scores", "grades", "menu", "truth"


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="Read a field from this column, or with FIELD= from none. May be repeated. "
        "For another option's file, start with its name: menu.item=Dish.",
    )
    parser.add_argument(
        "--encoding",
        action="append",
        default=[],
        metavar="NAME",
        help="Such as utf-8 or windows-1252, or menu.utf-8. Default: detected.",
    )


def _meant_for(side_file: str, given: Sequence[str]) -> list[str]:
    def split(value: str) -> tuple[str, str]:
        prefix, _, rest = value.partition(".")
        return (prefix, rest) if prefix in _SIDE_FILES else ("", value)

    return [value for prefix, value in map(split, given) if prefix == side_file]


def read_with(
    read: Callable[..., T], path: str, options: dict[str, Any], side_file: str = "", **more: Any
) -> T:
    """Calls `read(content, options=...)` with what the command line says about this file."""
    columns = {}
    for choice in _meant_for(side_file, options["column"]):
        field, equals, columns[field] = choice.partition("=")
        if not equals:
            raise InputError(f"--column takes FIELD=COLUMN, such as text={choice}.")
    *_, encoding = "", *_meant_for(side_file, options["encoding"])
    try:
        return read(read_file(path), options=ReadOptions(columns, encoding, **more))
    except ColumnQuestion as error:
        option = f"--column {side_file}{'.' * bool(side_file)}{error.field}="
        none = f", or {option} for none" if error.field == "venue_name" else ""
        raise InputError(f"{error} Answer with {option}COLUMN{none}.") from error

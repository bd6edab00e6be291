"""List what each review praises or blames, and its menu line."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.items.opinions import OPINION_COLUMNS
from samr_platform.commands.options import (
    add_menu_option,
    add_output_options,
    add_review_options,
    writer,
)
from samr_platform.library.calls import Call, ReviewOptions
from samr_platform.library.dishes import opinions_in
from samr_platform.library.sources import Source


def add_arguments(parser: ArgumentParser) -> None:
    add_menu_option(parser)
    add_output_options(parser)
    add_review_options(parser)


def run(
    file: Source, menu: Source | None, output: Path | None, format: str | None, **options: Any
) -> None:
    write = writer(output, format, file, menu)
    with Call(options, ReviewOptions) as call:
        found = opinions_in(call, file, menu)
        write(OPINION_COLUMNS, found)
        call.note(found.summary)

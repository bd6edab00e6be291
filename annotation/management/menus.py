"""The base of `samr items` and `samr opinions`."""

from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotation.management.file_options import read_with
from annotation.management.ranking import ReadingCommand, add_output_options
from modeling.files.items import Menus, read_menus
from modeling.files.reviews import Review


class MenuCommand(ReadingCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--menu", help="A file with venue_id and item columns.")
        add_output_options(parser)
        super().add_arguments(parser)

    def menus(self, options: dict[str, Any], reviews: list[Review]) -> Menus:
        if not options["menu"]:
            return {}
        read = partial(read_menus, venues={review.venue_id for review in reviews})
        menus, notes = read_with(read, options["menu"], options, "menu")
        for note in notes:
            self.note(note)
        return menus

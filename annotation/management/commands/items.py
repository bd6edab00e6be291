from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from annotation.management.file_options import read_with
from annotation.management.files import check_output, read_words, write_output
from annotation.management.menus import MenuCommand
from annotation.management.ranking import add_setting_options, settings_in
from annotation.management.tables import print_report
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import ItemSettings
from modeling.evaluation.items import evaluate_items
from modeling.files.items import read_truth
from modeling.items.preparing import prepare_items
from modeling.items.ranking import ITEM_COLUMNS, rank_items_by_each
from modeling.items.schemes import DEFAULT_ITEM_SCHEME, ITEM_SCHEMES
from modeling.reader.reading import Reader
from modeling.schemes import schemes_named


class Command(MenuCommand):
    help = "Rank each venue's dishes, or each city's attractions, from its reviews."

    def add_arguments(self, parser: ArgumentParser) -> None:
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
            "--truth", metavar="FILE", help="Print NDCG against venue_id, item and mean_stars."
        )
        parser.add_argument("--json", action="store_true", help="With --truth, print JSON.")
        parser.add_argument("--positive-words", metavar="FILE", help="Replaces the built-in list.")
        add_setting_options(parser, ItemSettings)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        sources = [options[name] for name in ("file", "menu", "truth") if options[name]]
        output, menu_output = options["output"], options["save_menu"]
        write = check_output(output, sources=sources, chosen_format=options["format"]).chunks
        write_menu = check_output(menu_output, sources=sources, chosen_format=None).chunks
        if output and menu_output and output.resolve() == menu_output.resolve():
            raise InputError("--output and --save-menu name the same file.")
        if options["json"] and not options["truth"]:
            raise InputError("--json goes with --truth. For rankings, use --format jsonl.")
        default = ITEM_SCHEMES if options["truth"] else [DEFAULT_ITEM_SCHEME]
        schemes = schemes_named(options["scheme"] or default, ITEM_SCHEMES)
        words = read_words(options["positive_words"]) if options["positive_words"] else None
        settings = ItemSettings(**settings_in(options, ItemSettings), positive_words=words)

        reviews = self.reviews(options)
        venues = {review.venue_id for review in reviews}
        menus, truth = self.menus(options, reviews), None
        if path := options["truth"]:
            truth = read_with(partial(read_truth, venues=venues), path, options, "truth")
        context, _, notes = prepare_items(reviews, menus, settings, Reader(), self.show_progress)
        for note in notes:
            self.note(note)

        rows, unavailable = rank_items_by_each(context, schemes, self.show_progress)
        if unavailable and options["scheme"]:
            raise InputError(next(iter(unavailable.values())))
        items = [(venue.venue_id, item) for venue in context.venues for item in venue.items]
        unranked = sum(row.rank is None for row in rows) // (len(schemes) - len(unavailable))
        self.note(
            f"Ranked {counted(len(items) - unranked, 'item')} of "
            f"{counted(len(context.venues), 'venue')}."
            + (f" Listed with no rank, as nobody mentions them: {unranked:,}." if unranked else "")
        )
        if menu_output:
            write_output(menu_output, write_menu(["venue_id", "item"], items))
        if output or not truth:
            write_output(output, write(ITEM_COLUMNS, rows))
        if truth:
            print_report(evaluate_items(rows, truth, unavailable, context), as_json=options["json"])

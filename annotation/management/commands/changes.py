from argparse import ArgumentParser
from typing import Any

from annotation.management.files import check_output, write_output
from annotation.management.ranking import ReadingCommand, add_output_options
from modeling.changes.table import CHANGE_COLUMNS, change_table


class Command(ReadingCommand):
    help = "List each venue's incidents in a period, and what changed from its own past."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--since", required=True, metavar="DATE", help="The period's first day: 2024-03-01."
        )
        parser.add_argument("--until", metavar="DATE", help="Its last day. Default: the latest.")
        add_output_options(parser)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        output = options["output"]
        chosen = check_output(output, sources=[options["file"]], chosen_format=options["format"])
        reviews = self.reviews(options)
        table = change_table(
            reviews,
            [self.days[review.review_id] for review in reviews],
            since=options["since"],
            until=options["until"],
            on_progress=self.show_progress,
        )
        write_output(output, chosen.chunks(CHANGE_COLUMNS, table.rows))
        for note in table.notes:
            self.note(note)

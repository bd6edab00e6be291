from typing import Any

from annotation.management.files import check_output, write_output
from annotation.management.menus import MenuCommand
from modeling.items.opinions import OPINION_COLUMNS, OpinionRows
from modeling.reader.reading import Reader


class Command(MenuCommand):
    help = "List what each review praises or blames, and its menu line."

    def handle(self, *args: Any, **options: Any) -> None:
        sources, output = list(filter(None, (options["file"], options["menu"]))), options["output"]
        write = check_output(output, sources=sources, chosen_format=options["format"]).chunks
        reviews = self.reviews(options)
        rows = OpinionRows(reviews, self.menus(options, reviews), Reader(), self.show_progress)
        write_output(output, write(OPINION_COLUMNS, rows))
        self.note(rows.summary)

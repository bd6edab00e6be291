"""`changes`."""

from datetime import date
from typing import Unpack

from modeling.changes.table import ChangeRow, change_table
from samr_platform.library.calls import Call, ReviewOptions
from samr_platform.library.sources import Source
from samr_platform.library.tables import Table


def changes(
    reviews: Source,
    since: date | str,
    until: date | str | None = None,
    **options: Unpack[ReviewOptions],
) -> Table[ChangeRow]:
    """Each venue's incidents in a period, and what changed from its own past: a row a finding.

    The period includes both its days, such as "2024-03-01". By default it runs to the latest.
    """
    with Call(options, ReviewOptions) as call:
        read = call.reviews(reviews)
        days = [call.days.get(review.review_id) for review in read]
        found = change_table(read, days, since=since, until=until, on_progress=call.progress)
        call.note(*found.notes)
    return Table(ChangeRow, found.rows, call.notes)

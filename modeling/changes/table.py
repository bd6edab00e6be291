"""A table of reviews in, and a row for each finding out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from modeling.changes.findings import find_changes
from modeling.changes.reading import cached_records
from modeling.changes.results import Finding
from modeling.changes.venue import Period, ReadReview, Venue
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.files.reviews import Review
from modeling.reader.reading import Reader


class ChangeRow(NamedTuple):
    venue_id: str
    venue_name: str
    kind: str
    label: str
    review_ids: str  # separated by spaces
    subject: str
    direction: str
    summary: str
    before: float | None
    now: float | None
    p_value: float | None
    quotes: str  # one a line


def change_row(
    finding: Finding, venue_id: str, venue_name: str, review_ids: Mapping[int, str]
) -> ChangeRow:
    """`review_ids` has the id that users know for each of the finding's."""
    before, now, p_value = (
        None if figure is None else float(f"{figure:.3g}")
        for figure in (finding.before, finding.now, finding.p_value)
    )
    return ChangeRow(
        venue_id,
        venue_name,
        finding.kind,
        finding.label,
        " ".join(review_ids[review] for review in finding.reviews),
        finding.subject,
        finding.direction,
        finding.summary,
        before,
        now,
        p_value,
        "\n".join(quote.text for quote in finding.quotes),
    )


@dataclass(frozen=True)
class ChangeTable:
    rows: list[ChangeRow]  # by venue
    notes: list[str]  # what was compared, and what was left out


def change_table(
    reviews: Sequence[Review],
    days: Sequence[str | None],
    *,
    since: date | str,
    until: date | str | None = None,
    reader: Reader | None = None,
    on_progress: Progress = ignore_progress,
) -> ChangeTable:
    """`days` has each review's as YYYY-MM-DD, like `ReviewFile.days`. Both ends are included."""
    first, last = _day(since, "since"), date.max if until is None else _day(until, "until")
    if last < first:
        raise InputError(f"The period ends on {last}, before it starts on {first}.")
    dated = {place: date.fromisoformat(day) for place, day in enumerate(days) if day}
    if not dated:
        raise InputError(
            "These reviews have no dates, so there is no past to compare a period with. "
            "Add a date column, or say which column has them."
        )
    active = {reviews[place].venue_id for place, day in dated.items() if first <= day <= last}
    # In an order of their own, so that the file's makes no difference.
    wanted = sorted(
        (p for p, day in dated.items() if day <= last and reviews[p].venue_id in active),
        key=lambda place: (reviews[place].venue_id, dated[place], reviews[place]),
    )
    records = cached_records([reviews[p].text for p in wanted], reader or Reader(), on_progress)
    by_venue = defaultdict(list)
    for place, record in zip(wanted, records, strict=True):
        review = reviews[place]
        stars = float(review.stars) if review.stars else None
        by_venue[review.venue_id].append(
            ReadReview(place, review.text, record, dated[place], stars)
        )

    rows, review_ids = [], {place: reviews[place].review_id for place in wanted}
    for venue_id, own in by_venue.items():
        venue, name = Venue(own), reviews[own[-1].id].venue_name
        findings = find_changes(venue, Period.between(venue, first, last))
        rows += [change_row(finding, venue_id, name, review_ids) for finding in findings]

    notes = []
    if undated := len(reviews) - len(dated):
        notes.append(f"Left out, for having no date: {counted(undated, 'review')}.")
    if not active:
        span = f"{min(dated.values())} to {max(dated.values())}"
        return ChangeTable(rows, [*notes, f"No review is in the period. They run from {span}."])
    if pastless := sum(dated[own[0].id] >= first for own in by_venue.values()):
        notes.append(f"With no earlier reviews, so only incidents: {counted(pastless, 'venue')}.")
    empty = (place for place, record in zip(wanted, records, strict=True) if not record)
    if unread := sum(dated[place] >= first for place in empty):
        notes.append(
            f"Not read, for having no words of a known language: {counted(unread, 'review')}."
        )
    in_period = counted(sum(dated[place] >= first for place in wanted), "review")
    notes.append(
        f"{counted(len(rows), 'finding')} in {in_period} of {counted(len(active), 'venue')}."
    )
    return ChangeTable(rows, notes)


def _day(given: date | str, name: str) -> date:
    try:
        return datetime.fromisoformat(str(given).strip()).date()
    except ValueError:
        raise InputError(f"'{name}' must be a day such as 2024-03-01, not '{given}'.") from None

"""What the group's page shows: what is still open across a dataset's venues, and how they stand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import msgspec
from django.db.models import Exists, F, FloatField, OuterRef, Q, QuerySet, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Concat, Lower

from annotation.models import Dataset, HandledMark, JudgedReview, StoredFinding, VenueReport
from annotation.services.datasets.search import among
from annotation.services.owners.findings import Span, Timeline, load_span
from annotation.services.owners.follow_up import HandledMarks, save_marks
from annotation.services.owners.overviews import read_timeline
from modeling.changes.aspects import ASPECT_LABELS
from modeling.changes.findings import find_changes
from modeling.changes.results import Finding, Quote
from modeling.changes.table import ChangeRow, change_row
from modeling.changes.venue import Period
from modeling.common.batches import batched
from modeling.common.phrasing import counted
from modeling.reader.answers import INCIDENT_LABELS

ORDERS = ("incidents", "venue", "reviews", "stars", *ASPECT_LABELS)
_REVIEWS_AT_ONCE, _VENUES_AT_ONCE = 1000, 200


class OpenIncident(NamedTuple):
    review: int
    venue: int
    kind: str
    added_by: int


class OpenFinding(NamedTuple):
    """A stored change, or else a venue's open incidents of one kind."""

    venue: int
    stored: int = 0
    reviews: Sequence[int] = ()


class Change(NamedTuple):
    row: ChangeRow
    review_keys: list[str]  # the row joins them with spaces, which a key may have too


def _unhandled(timeline: Timeline, venue: int | None = None) -> QuerySet[JudgedReview]:
    rows = timeline.judged().filter(incident__gt="", **{"venue": venue} if venue else {})
    marks = HandledMark.standing().filter(dataset=timeline.dataset_id)
    if marks.exists():
        subject = Concat(Value(HandledMark.subject_of("incident", "")), OuterRef("incident"))
        rows = rows.exclude(
            Exists(marks.filter(review_key=OuterRef("review__key"), subject=subject))
        )
    return rows


def open_incidents(timeline: Timeline, venue: int | None = None) -> list[OpenIncident]:
    """Every one that nobody has marked handled, however old. The last to arrive comes first."""
    newest = "-added_by_id", F("day").desc(nulls_last=True), "-review_id"
    rows = _unhandled(timeline, venue).order_by(*newest)
    columns = "review", "venue", "incident", "added_by"
    return list(map(OpenIncident._make, rows.values_list(*columns)))


def mark_backlog(
    dataset: Dataset, *, before: date | None, seen: int | None = None, note: str, account: str
) -> int:
    """Mark handled the open incidents dated before that day, or all. Returns how many.

    Those of any file after the import `seen` stay open, as whoever asks has not seen them.
    """
    timeline = read_timeline(dataset)
    rows = _unhandled(timeline).filter(added_by__lte=seen or timeline.last)
    rows = rows.filter(day__lt=before) if before else rows
    marks = [
        (HandledMark.subject_of("incident", kind), key)
        for kind, key in rows.values_list("incident", "review__key")
    ]
    save_marks(dataset, marks, note=note, account=account)
    return len(marks)


def open_changes(
    timeline: Timeline, venue: int | None = None, kind: str = ""
) -> dict[int, list[int]]:
    """By venue, its stored changes that nobody has marked handled. The latest come first."""
    whose = {"venue": venue} if venue else {"dataset": timeline.dataset_id}
    stored = StoredFinding.standing(timeline.last).filter(**whose, **{"kind": kind} if kind else {})
    rows = stored.exclude(kind="incident").order_by(
        "-source_id", F("until").desc(nulls_last=True), "-direction", "pk"
    )
    changes = list(rows.values_list("pk", "venue", "kind", "subject", "review_keys", named=True))
    marks = HandledMarks(timeline.dataset_id, (key for one in changes for key in one.review_keys))
    by_venue = defaultdict(list)
    for one in changes:
        if not marks.of(one.kind, one.subject, one.review_keys).handled:
            by_venue[one.venue].append(one.pk)
    return dict(by_venue)


def open_findings(
    timeline: Timeline, venue: int | None = None, kind: str = ""
) -> list[OpenFinding]:
    """All that the group's page has open, by venue. `open_rows` reads them."""
    incidents = defaultdict(list)
    for one in open_incidents(timeline, venue) if kind in ("", "incident") else ():
        incidents[one.venue, one.kind].append(one.review)
    found = [OpenFinding(own, reviews=reviews) for (own, _), reviews in sorted(incidents.items())]
    for own, changes in open_changes(timeline, venue, kind).items():
        found += [OpenFinding(own, stored) for stored in changes]
    return sorted(found, key=lambda one: one.venue)


def open_rows(findings: Iterable[OpenFinding]) -> Iterator[Change]:
    for some in batched(findings, _VENUES_AT_ONCE):
        changes = StoredFinding.objects.select_related("venue").in_bulk(one.stored for one in some)
        judged = JudgedReview.objects.filter(
            among("review", [review for one in some for review in one.reviews])
        )
        rows = {
            row.review_id: row for row in judged.select_related("review", "venue").defer("record")
        }
        for one in some:  # less any that an undo has just removed
            if one.stored in changes:
                yield stored_change(changes[one.stored])
            elif own := [rows[review] for review in one.reviews if review in rows]:
                yield _incident_change(own)


def _incident_change(rows: Sequence[JudgedReview]) -> Change:
    kind, venue = rows[0].incident, rows[0].venue
    keys = {row.review_id: row.review.key for row in rows}
    quotes = tuple(Quote(row.review_id, 0, 0, row.passage or row.review.text) for row in rows)
    summary = f"Possibly reported in {counted(len(rows), 'review')}."
    finding = Finding("incident", kind, INCIDENT_LABELS[kind], "worse", summary, (*keys,), quotes)
    return _change(finding, venue.key, venue.name, keys)


def venues_in_order(
    reports: QuerySet[VenueReport], by: str, incidents: Mapping[int, int], *, descending: bool
) -> list[int]:
    """Primary keys of the venues, by one of ORDERS. Those that have no such value come last."""
    if by == "incidents":
        venues = sorted(reports.values_list("venue", flat=True))
        return sorted(venues, key=lambda venue: incidents.get(venue, 0), reverse=descending)
    own: dict[str, Any] = {
        "venue": Lower("venue__name"),
        "reviews": F("venue__review_count"),
        "stars": F("stars"),
    }
    value = own[by] if by in own else Cast(KT(f"shares__{by}"), FloatField())
    order = value.desc(nulls_last=True) if descending else value.asc(nulls_last=True)
    return list(reports.order_by(order, "venue_id").values_list("venue", flat=True))


def _change(finding: Finding, venue_id: str, venue_name: str, keys: Mapping[int, str]) -> Change:
    row = change_row(finding, venue_id, venue_name, keys)
    return Change(row, [keys[review] for review in finding.reviews])


def stored_change(stored: StoredFinding) -> Change:
    finding, venue = msgspec.convert(stored.content, Finding), stored.venue
    keys = dict(zip(finding.reviews, stored.review_keys, strict=True))
    return _change(finding, venue.key, venue.name, keys)


def changes_between(
    timeline: Timeline, reports: QuerySet[VenueReport], since: date, until: date | None
) -> Iterator[tuple[int, int, list[Change]]]:
    """For each venue in turn: its primary key, its size, and what `samr changes` finds."""
    for some in _few_at_a_time(reports.filter(Q(last_day__gte=since) | Q(last_day=None))):
        sizes = {pk: size for pk, (size, _, _) in some.items()}
        for pk, own in load_span(timeline, sizes, Span(since, until)).items():
            findings = find_changes(own.venue, Period.between(own.venue, since, until))
            _, key, name = some[pk]
            yield pk, len(own.rows), [_change(one, key, name, own.keys) for one in findings]


def _few_at_a_time(reports: QuerySet[VenueReport]) -> Iterator[dict[int, tuple[int, str, str]]]:
    """Venues' sizes, ids and names, by primary key."""
    columns = "venue", "venue__review_count", "venue__key", "venue__name"
    rows, last = reports.order_by("venue_id").values_list(*columns), 0
    while waiting := list(rows.filter(venue__gt=last)[:_VENUES_AT_ONCE]):
        some, size = {}, 0
        for last, count, key, name in waiting:
            some[last], size = (count, key, name), size + count
            if size >= _REVIEWS_AT_ONCE:
                break
        yield some

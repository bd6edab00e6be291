"""What the group's page shows: what is still open across a dataset's venues, and how they stand."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db.models import Exists, F, FloatField, OuterRef, QuerySet, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Concat, Lower

from annotation.models import HandledMark, StoredFinding, VenueReport
from annotation.services.owners.findings import Timeline
from annotation.services.owners.follow_up import HandledMarks
from modeling.changes.aspects import ASPECT_LABELS

ORDERS = ("incidents", "venue", "reviews", "stars", *ASPECT_LABELS)


class OpenIncident(NamedTuple):
    review: int
    venue: int
    kind: str


def open_incidents(timeline: Timeline) -> list[OpenIncident]:
    """Every one that nobody has marked handled, however old. The last to arrive comes first."""
    rows = timeline.judged().filter(incident__gt="")
    marks = HandledMark.objects.filter(dataset=timeline.dataset_id)
    if marks.exists():
        subject = Concat(Value(HandledMark.subject_of("incident", "")), OuterRef("incident"))
        rows = rows.exclude(
            Exists(marks.filter(review_key=OuterRef("review__key"), subject=subject))
        )
    rows = rows.order_by("-added_by_id", F("day").desc(nulls_last=True), "-review_id")
    return list(map(OpenIncident._make, rows.values_list("review", "venue", "incident")))


def open_changes(timeline: Timeline) -> dict[int, list[int]]:
    """By venue, its stored changes that nobody has marked handled. The latest come first."""
    stored = StoredFinding.standing(timeline.last).filter(dataset=timeline.dataset_id)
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


def venues_in_order(
    reports: QuerySet[VenueReport], by: str, incidents: Mapping[int, int], *, descending: bool
) -> list[int]:
    """Primary keys of the venues, by one of ORDERS. Those that have no such value come last."""
    if by == "incidents":
        venues = sorted(reports.values_list("venue", flat=True))
        return sorted(venues, key=lambda venue: incidents.get(venue, 0), reverse=descending)
    own = {"venue": Lower("venue__name"), "reviews": F("venue__review_count"), "stars": F("stars")}
    value = own[by] if by in own else Cast(KT(f"shares__{by}"), FloatField())
    order = value.desc(nulls_last=True) if descending else value.asc(nulls_last=True)
    return list(reports.order_by(order, "venue_id").values_list("venue", flat=True))

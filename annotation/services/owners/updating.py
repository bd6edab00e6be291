"""The worker's side of findings: read the new reviews, and report on the venues that changed.

Each batch of venues shows as soon as it is done, and a later attempt goes on from there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import repeat
from operator import add
from typing import Any

import msgspec
import numpy as np
from django.db.models import Count, F, Max, Q

from annotation.models import (
    HandledMark,
    JudgedOrder,
    JudgedReview,
    Overview,
    ReportContent,
    Review,
    StoredFinding,
    VenueReport,
)
from annotation.services.operations.bulk import MOST_KEYS, insert_rows
from annotation.services.operations.claims import Claim
from annotation.services.operations.jobs import send_held_jobs
from annotation.services.owners.digests import queue_digests
from annotation.services.owners.findings import Timeline, VenueReviews, load_venues
from annotation.services.rankings.orders import judged_order
from annotation.services.rankings.readings import reader_of
from modeling.changes.aspects import ASPECT_LABELS, aspect_standings
from modeling.changes.reading import read_records
from modeling.changes.records import STATEMENT
from modeling.changes.shared import concerns_of, shared_themes
from modeling.common.batches import batched
from modeling.common.progress import Progress
from modeling.schemes.ranking import EXPLANATION_COLUMNS
from modeling.schemes.surprise.judging import judge

_REVIEWS_A_BATCH = 2000  # to read
_VENUES_A_WRITE = 50
_READING_SHARE = 0.8  # of a batch's part of the progress bar
_FEWEST_FOR_A_SHARE = 5
_MOST_ASPECTS = 7
_VENUES_COMPARED, _LATELY = 2000, timedelta(days=60)  # for themes that cross venues


def update_findings(claim: Claim) -> None:
    with claim.batch():
        overview = Overview.objects.select_related("dataset").get(job=claim.job_id)
        timeline = Timeline.of(overview.dataset)
    changed, added_by = _changed_venues(timeline, overview.up_to), _moved_reviews(timeline)
    batches = list(_batches(timeline, changed, overview.up_to))
    for done, venues in enumerate(batches):
        start, middle, end = ((done + part) / len(batches) for part in (0, _READING_SHARE, 1))
        _read(claim, timeline, venues, added_by, claim.reporter(start, middle))
        report = claim.reporter(middle, end)
        for number, some in enumerate(batched(venues, _VENUES_A_WRITE)):
            report("Looking for changes", number * _VENUES_A_WRITE / len(venues))
            _report(claim, timeline, {venue: changed[venue] for venue in some})
    _move_merged_changes(claim, timeline)
    _reopen_edited_incidents(claim, timeline, overview.up_to)
    overview.up_to, overview.aspects = timeline.last, _usual_aspects(timeline)
    overview.shared_themes = _shared_themes(timeline)
    with claim.batch():
        overview.save()
        queue_digests(overview.dataset, timeline.last)
    order = judged_order(timeline.judged(), timeline.last)  # lists work without it, but slower
    with claim.finishing():
        JudgedOrder.objects.filter(up_to__dataset=overview.dataset).delete()
        order.save(force_insert=True)
    send_held_jobs(timeline.dataset_id)


def _changed_venues(timeline: Timeline, since: int) -> dict[int, int]:
    """Those whose report is missing or outdated, each with the last import that changed it."""
    later = [source.pk for source in timeline.imports if source.pk > since]
    changed: dict[int, int] = {}
    for column in ("source", "ended_by"):
        versions = Review.everything.filter(**{f"{column}__in": later, f"{column}__isnull": False})
        for venue, source in versions.values_list("venue").annotate(Max(column)):
            changed[venue] = max(source, changed.get(venue, 0))
    reported = dict(timeline.reports().values_list("venue", "source"))
    return {venue: source for venue, source in changed.items() if reported.get(venue) != source}


def _moved_reviews(timeline: Timeline) -> dict[tuple[int, str], int]:
    """By a merge and a review's key, the file that had brought the review."""
    added_by: dict[tuple[int, str], int] = {}
    for merge in (source.pk for source in timeline.imports if source.merges):
        for source, key in Review.everything.filter(ended_by=merge).values_list("source", "key"):
            added_by[merge, key] = added_by.get((source, key), source)
    return added_by


def _batches(timeline: Timeline, venues: dict[int, int], since: int) -> Iterator[list[int]]:
    """Whole venues, since a review is judged against the others of its own."""
    later = [source.pk for source in timeline.imports if source.pk > since]
    new = Review.everything.filter(source__in=later, judged=None)
    sizes = dict(new.values_list("venue").annotate(Count("pk")))
    batch, size = [], 0
    for venue in sorted(venues):
        batch.append(venue)
        size += sizes.get(venue, 0)
        if size >= _REVIEWS_A_BATCH or len(batch) == MOST_KEYS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(
    claim: Claim,
    timeline: Timeline,
    venues: Sequence[int],
    added_by: dict[tuple[int, str], int],
    on_progress: Progress,
) -> None:
    unread = Review.up_to(timeline.last).filter(venue__in=venues, judged=None)
    new = list(
        unread.order_by("venue", "pk").values_list("pk", "venue", "source", "key", "day", "text")
    )
    if not new:
        return
    pks, own_venues, sources, keys, days, texts = zip(*new, strict=True)
    reader = reader_of(timeline.dataset_id)
    records = read_records(texts, reader, on_progress)
    places = {venue: place for place, venue in enumerate(venues)}
    said = defaultdict(list)
    for venue, record in timeline.judged(venues).order_by("pk").values_list("venue", "record"):
        said[places[venue]].append(record)
    earlier = {at: np.frombuffer(b"".join(own), STATEMENT)["vector"] for at, own in said.items()}
    verdicts = judge(texts, np.array([places[one] for one in own_venues]), reader, earlier=earlier)

    scores = np.where(np.isnan(verdicts.scores), np.array(None), verdicts.scores).tolist()
    explained = verdicts.explanations.rows(np.arange(len(texts)), texts)
    columns = {
        "dataset_id": repeat(timeline.dataset_id),
        "review_id": pks,
        "venue_id": own_venues,
        "source_id": sources,
        "added_by_id": map(added_by.get, zip(sources, keys, strict=True), sources),
        "day": [day and day.isoformat() for day in days],
        "score": scores,
        "record": records,
    }
    rows = map(add, zip(*columns.values(), strict=False), explained)
    insert_rows(JudgedReview, [*columns, *EXPLANATION_COLUMNS], rows, batch=claim.batch)


def _report(claim: Claim, timeline: Timeline, changed: dict[int, int]) -> None:
    """A venue that was merged away has no reviews left, and gets no new report."""
    reports, contents, findings = [], [], []
    for venue, own in load_venues(timeline, list(changed)).items():
        if own.rows:
            place = {"dataset_id": timeline.dataset_id, "venue_id": venue}
            report, content, found = _report_on(own, place | {"source_id": changed[venue]})
            reports.append(report)
            contents.append(content)
            findings += found

    again = defaultdict(list)
    for finding in findings:
        again[finding.venue_id].append(finding)
    ending = defaultdict(list)
    for old in StoredFinding.standing(timeline.last).filter(venue__in=changed).defer("content"):
        lasts = old.kind != "incident" and old.direction == "worse"
        if not lasts or any(_is_same(old, new) for new in again[old.venue_id]):
            ending[changed[old.venue_id]].append(old.pk)
    with claim.batch():
        for source in set(changed.values()):
            venues = [venue for venue in changed if changed[venue] == source]
            VenueReport.standing(timeline.last).filter(venue__in=venues).update(ended_by=source)
            StoredFinding.objects.filter(pk__in=ending[source]).update(ended_by=source)
        VenueReport.objects.bulk_create(reports)
        ReportContent.objects.bulk_create(contents)
        StoredFinding.objects.bulk_create(findings)


def _move_merged_changes(claim: Claim, timeline: Timeline) -> None:
    """A merged venue's changes for the worse stay open, at the venue that has its reviews."""
    standing = StoredFinding.standing(timeline.last)
    merged = standing.filter(dataset=timeline.dataset_id, venue__merged_by__lte=timeline.last)
    while change := merged.select_related("venue").first():  # it may have to move twice
        into = change.venue.merged_into_id
        with claim.batch():
            standing.filter(pk=change.pk).update(ended_by=timeline.last)
            if not any(_is_same(change, other) for other in standing.filter(venue=into)):
                change.pk, change.venue_id, change.source_id = None, into, timeline.last
                change.ended_by_id = None
                change.save(force_insert=True)


def _reopen_edited_incidents(claim: Claim, timeline: Timeline, since: int) -> None:
    """A mark does not cover an incident that a later edit tells of: "Update: now in hospital"."""
    marks = HandledMark.standing().filter(dataset=timeline.dataset_id)
    later = [source.pk for source in timeline.imports if source.pk > since and source.edited_count]
    edits = timeline.judged().filter(incident__gt="", added_by__in=later)
    for row in edits.exclude(review__earlier=None).select_related("review__earlier", "added_by"):
        review, subject = row.review, HandledMark.subject_of("incident", row.incident)
        mark = marks.filter(
            review_key=review.key, subject=subject, marked_at__lt=row.added_by.created_at
        )
        if not (review.earlier and mark.exists()):
            continue
        spans = np.frombuffer(row.record, STATEMENT)[["start", "end"]].tolist()
        sentences = (review.text[start:end] for start, end in spans)
        added = " ".join(one for one in sentences if one not in review.earlier.text)
        (record,) = read_records([added], reader_of(timeline.dataset_id))
        if np.frombuffer(record, STATEMENT)["incident"].any():
            with claim.batch():
                mark.update(ended_by=row.added_by)


def _is_same(old: StoredFinding, new: StoredFinding) -> bool:
    if old.kind == new.kind == "theme":
        return not set(old.review_keys).isdisjoint(new.review_keys)
    return (old.kind, old.subject) == (new.kind, new.subject)


def _report_on(
    own: VenueReviews, place: dict[str, int]
) -> tuple[VenueReport, ReportContent, list[StoredFinding]]:
    recent, _ = own.recent(own.usual_span())
    standings = aspect_standings(own.venue, recent)
    found = own.findings(standings=standings)
    judged = [one for one in standings if one.praised + one.criticised >= _FEWEST_FOR_A_SHARE]
    report = VenueReport(
        **place,
        last_day=own.last_day,
        stars=own.mean_stars(recent),
        shares={one.aspect: round(one.share, 3) for one in judged},
        verdicts={one.aspect: one.verdict for one in found.aspects},
    )
    content = ReportContent(
        report=report,
        concerns=concerns_of(own.venue, own.compared(None)[0]),
        page=msgspec.to_builtins(found, str_keys=True),
    )
    findings = [
        StoredFinding(
            **place,
            report=report,
            kind=one.kind,
            subject=one.subject,
            direction=one.direction,
            since=found.span.since if one.kind == "incident" else found.compared_since,
            until=own.last_day,
            review_keys=[own.keys[review] for review in one.reviews],
            content=msgspec.to_builtins(one),
        )
        for one in found.findings
    ]
    return report, content, findings


def _usual_aspects(timeline: Timeline) -> list[str]:
    shares = timeline.reports().values_list("shares", flat=True)[:_VENUES_COMPARED]
    commonest = dict(Counter(aspect for own in shares for aspect in own).most_common(_MOST_ASPECTS))
    return [aspect for aspect in ASPECT_LABELS if aspect in commonest]


def _shared_themes(timeline: Timeline) -> Any:
    """Among the venues that have been heard from lately."""
    reports = timeline.reports()
    if latest := reports.aggregate(day=Max("last_day"))["day"]:
        reports = reports.filter(Q(last_day__gte=latest - _LATELY) | Q(last_day=None))
    newest = reports.order_by("-source", F("last_day").desc(nulls_last=True), "pk")
    chosen = list(newest.values_list("pk", flat=True)[:_VENUES_COMPARED])
    concerns = {
        str(venue): bytes(own)
        for some in batched(chosen, MOST_KEYS)
        for venue, own in ReportContent.objects.filter(pk__in=some).values_list(
            "report__venue", "concerns"
        )
    }
    return msgspec.to_builtins(shared_themes(concerns))

"""What a venue's page shows for a period: stored for the one that it opens on, else worked out."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
from django.db.models import Count, Max, Q, QuerySet

from annotation.models import Dataset, Import, JudgedReview, Review, Venue, VenueReport
from modeling.changes import venue as arrays
from modeling.changes.aspects import aspect_standings
from modeling.changes.findings import MOST_EARLIER, find_changes, find_incidents
from modeling.changes.highlights import good_news, without_repeats
from modeling.changes.results import Finding, Quote, Standing
from modeling.changes.themes import FEWEST_REVIEWS
from modeling.changes.venue import Mask, Period, ReadReview

MOST_UNEXPECTED = 5
_CANDIDATES = 30  # for those few places
# A week's file or a month's first days are too few reviews to show a change by themselves.
_SHORTEST_COMPARED, _MID_MONTH = timedelta(days=27), 15
_ASPECTS_OVER = timedelta(days=364)
_SLOW_TO_LOAD = 4000  # reviews


@dataclass(frozen=True)
class Span:
    """The reviews that a page is about. With nothing set, that is all of them."""

    since: date | None = None
    until: date | None = None
    new: bool = False  # those of the latest file that brought the venue any

    @classmethod
    def month_of(cls, day: date) -> "Span":
        first = day.replace(day=1)
        return cls(first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1))

    @property
    def by_date(self) -> bool:
        return bool(self.since or self.until)


@dataclass(frozen=True)
class VenueFindings:
    """Reviews are named by their primary keys."""

    span: Span
    review_count: int  # in the span
    stars: float | None  # their mean
    findings: list[Finding]  # every incident, then what changed
    review_keys: dict[int, str]  # of the findings' reviews
    unexpected: list[int]
    good_news: list[Quote]
    aspects: list[Standing]  # those with a verdict
    notable_count: int  # besides incidents
    unread_count: int
    has_past: bool  # to compare with
    compared_since: date | None  # may be before the span
    aspects_since: date | None
    # Of the whole venue.
    total_count: int
    incident_count: int
    undated_count: int
    first_day: date | None
    last_day: date | None
    addition: int | None  # the file whose reviews are new
    too_few: bool = False  # on either side, for a lack of changes to mean much
    whole: "VenueFindings | None" = None  # for all of a large venue's reviews, if this is stored


@dataclass(frozen=True)
class Timeline:
    """A dataset's published imports, which say which versions of its rows hold."""

    dataset_id: int
    imports: list[Import]

    @classmethod
    def of(cls, dataset: Dataset) -> "Timeline":
        return cls(dataset.pk, list(dataset.imports.defer("notes", "header", "mapping")))

    @property
    def first(self) -> int:
        return self.imports[0].pk

    @property
    def last(self) -> int:
        return self.imports[-1].pk

    def judged(self, venues: Collection[int] | None = None) -> QuerySet[JudgedReview]:
        """The current reviews that have been read, of these venues or else of all."""
        whose = {"dataset": self.dataset_id} if venues is None else {"venue__in": venues}
        rows = JudgedReview.objects.filter(**whose, source__lte=self.last)
        if enders := [one.pk for one in self.imports if one.edited_count or one.merges]:
            ended = Review.everything.filter(ended_by__in=enders, ended_by__isnull=False)
            rows = rows.exclude(review__in=ended.values("pk"))
        return rows

    def reports(self) -> QuerySet[VenueReport]:
        return VenueReport.standing(self.last).filter(dataset=self.dataset_id)


class _Row(NamedTuple):
    review_id: int
    review__key: str
    review__text: str
    review__stars: str
    day: date | None
    added_by: int
    score: float | None
    notable: bool | None
    incident: str
    unread: bool
    passage: str
    record: bytes


class _Outline(NamedTuple):
    """All of a venue's judged reviews, in brief."""

    days: list[date]  # of each that has one, in order
    size: int
    incident_count: int
    latest_import: int

    @classmethod
    def of(cls, rows: list[_Row]) -> "_Outline":
        days = [row.day for row in rows if row.day]
        latest = max((row.added_by for row in rows), default=0)
        return cls(days, len(rows), sum(bool(row.incident) for row in rows), latest)

    @classmethod
    def load(cls, judged: QuerySet[JudgedReview]) -> "_Outline":
        by_day = (
            judged.values_list("day")
            .annotate(size=Count("pk"), incidents=Count("pk", filter=Q(incident__gt="")))
            .annotate(latest=Max("added_by"))
            .order_by("day")
        )
        _, sizes, incidents, latest = zip(*by_day, (None, 0, 0, 0), strict=True)
        days = [day for day, size, *_ in by_day if day for _ in range(size)]
        return cls(days, sum(sizes), sum(incidents), max(latest))

    @property
    def last_day(self) -> date | None:
        """None unless half of them have a day."""
        return self.days[-1] if 2 * len(self.days) >= max(self.size, 1) else None

    def back_from(self, place: int) -> date:
        """The day from which there are MOST_EARLIER reviews before this one of `days`."""
        return self.days[place - MOST_EARLIER] if place > MOST_EARLIER else date.min


class VenueReviews:
    """One venue's judged reviews, ready to be asked about any period.

    With an `outline` of them all, `rows` need only be those that one period looks at.
    """

    def __init__(
        self, rows: Iterable[_Row], first_import: int, outline: _Outline | None = None
    ) -> None:
        # In the order that `samr changes` has, so that both list the same reviews alike.
        self.rows = sorted(
            rows, key=lambda row: (row.day or date.min, row.review__text, row.review__key)
        )
        self.venue = arrays.Venue(
            ReadReview(pk, text, bytes(record), day, float(stars) if stars else None)
            for pk, _, text, stars, day, *_, record in self.rows
        )
        self.outline = outline or _Outline.of(self.rows)
        self.days, self.last_day = self.outline.days, self.outline.last_day
        latest = self.outline.latest_import
        self.addition = latest if latest > first_import else None
        self.is_new = np.array([row.added_by == self.addition for row in self.rows], bool)

    @cached_property
    def keys(self) -> dict[int, str]:
        return {row.review_id: row.review__key for row in self.rows}

    def usual_span(self) -> Span:
        """What is new, or else the latest month. A venue that is all new opens as if it was not."""
        if self.addition and not self.is_new.all():
            return Span(new=True)
        return Span.month_of(self.last_day) if self.last_day else Span()

    def within(self, span: Span) -> Mask:
        if span.by_date:
            return self._between(span.since, span.until).now
        return self.is_new if span.new else np.ones(len(self.rows), bool)

    def _between(self, since: date | None, until: date | None) -> Period:
        return Period.between(self.venue, since or date.min, until)

    def compared(self, asked: Span | None) -> tuple[Period, date | None]:
        """The reviews that are tested against their past, and their first day.

        Dates that someone chose are kept to. Otherwise it is the latest month, or four weeks while
        that is young, and any new reviews that follow the old ones.
        """
        span = asked or self.usual_span()
        if asked and asked.by_date:
            return self._between(asked.since, asked.until), asked.since
        if not (self.last_day and (span.new or span.by_date)):
            return Period(now := self.within(span), ~now), None
        young = self.last_day.day < _MID_MONTH
        since = self.last_day - _SHORTEST_COMPARED if young else self.last_day.replace(day=1)
        is_new, days = self.is_new & span.new, self.venue.days
        last_old = days[~is_new & ~np.isnat(days)].max(initial=np.datetime64(date.min))
        since = min([since, *days[is_new & (days > last_old)].tolist()])
        period = self._between(since, None)
        return replace(period, now=period.now | (is_new & np.isnat(days))), since

    def recent(self, span: Span) -> tuple[Mask, date | None]:
        """The year up to the span's end, or the span if that is longer, and its first day.

        A busy venue's year is cut short, to some MOST_EARLIER reviews.
        """
        end = min(self.last_day, span.until or date.max) if self.last_day else None
        if end is None or not (span.new or span.since) or end - date.min < _ASPECTS_OVER:
            return self.within(Span(until=span.until)), None
        since = max(end - _ASPECTS_OVER, self.outline.back_from(bisect_right(self.days, end)))
        since = min(since, span.since or date.max)
        return self._between(since, end).now, since if since > self.days[0] else None

    def mean_stars(self, among: Mask) -> float | None:
        given = self.venue.stars[among & ~np.isnan(self.venue.stars)]
        return round(float(given.mean()), 2) if len(given) else None

    def findings(
        self, asked: Span | None = None, standings: list[Standing] | None = None
    ) -> VenueFindings:
        """`standings` are those of `recent`, if they are at hand."""
        span = asked or self.usual_span()
        among, (period, compared_since) = self.within(span), self.compared(asked)
        sides = period.now, period.before
        recent, aspects_since = self.recent(span)
        listed = [row for row, inside in zip(self.rows, among.tolist(), strict=True) if inside]
        findings = [
            *find_incidents(self.venue, Period(among, period.before & ~among)),
            *(one for one in find_changes(self.venue, period) if one.kind != "incident"),
        ]
        praise = good_news(self.venue, among)
        notable = [row for row in listed if row.notable and not row.incident]
        said = [*praise, *(q for one in findings if one.kind != "incident" for q in one.quotes)]
        standings = aspect_standings(self.venue, recent) if standings is None else standings
        return VenueFindings(
            span=span,
            review_count=len(listed),
            stars=self.mean_stars(among),
            findings=findings,
            review_keys={pk: self.keys[pk] for one in findings for pk in one.reviews},
            unexpected=self._unexpected(notable, said),
            good_news=praise,
            aspects=[
                replace(one, quotes_for=one.quotes_for[:1], quotes_against=one.quotes_against[:1])
                for one in standings
                if one.verdict
            ],
            notable_count=len(notable),
            unread_count=sum(row.unread for row in listed),
            has_past=bool(period.before.any()),
            compared_since=compared_since,
            aspects_since=aspects_since,
            total_count=self.outline.size,
            incident_count=self.outline.incident_count,
            undated_count=self.outline.size - len(self.days),
            first_day=self.days[0] if self.days else None,
            last_day=self.days[-1] if self.days else None,
            addition=self.addition,
            too_few=min(int((side & self.venue.is_read).sum()) for side in sides) < FEWEST_REVIEWS,
            whole=self.findings(Span()) if not asked and len(self.rows) > _SLOW_TO_LOAD else None,
        )

    def _unexpected(self, notable: list[_Row], said: list[Quote]) -> list[int]:
        quotes = []
        for row in sorted(notable, key=lambda row: -(row.score or 0))[:_CANDIDATES]:
            start = row.review__text.find(row.passage)
            quotes.append(Quote(row.review_id, start, start + len(row.passage), row.passage))
        fresh = without_repeats(self.venue, quotes, said) if quotes else []
        return [quote.review for quote in fresh[:MOST_UNEXPECTED]]


def load_venues(timeline: Timeline, venues: Collection[int]) -> dict[int, VenueReviews]:
    rows = defaultdict(list)
    for venue, *cells in timeline.judged(venues).values_list("venue", *_Row._fields):
        rows[venue].append(_Row._make(cells))
    return {venue: VenueReviews(rows[venue], timeline.first) for venue in venues}


def load_span(
    timeline: Timeline, sizes: Mapping[int, int], span: Span | None
) -> dict[int, VenueReviews]:
    """Of a large venue, only the reviews of the span and of the past that it is compared with.

    `sizes` has each venue's number of reviews.
    """
    loaded = {}
    for venue in (venue for venue, size in sizes.items() if size > MOST_EARLIER):
        judged = timeline.judged([venue])
        if span and span.since and (outline := _Outline.load(judged)).last_day:
            first = outline.back_from(bisect_left(outline.days, span.since))
            rows = judged.filter(day__range=(first, span.until or date.max))
            cells = rows.values_list(*_Row._fields)
            loaded[venue] = VenueReviews(map(_Row._make, cells), timeline.first, outline)
    loaded |= load_venues(timeline, sizes.keys() - loaded.keys())
    return {venue: loaded[venue] for venue in sizes}


def findings_of(venue: Venue, span: Span | None = None) -> VenueFindings | None:
    """For the span, or the one that its page opens on. None until its reviews have been read."""
    timeline = Timeline.of(venue.dataset)
    reports = VenueReport.standing(timeline.last).filter(venue=venue)
    if stored := reports.values_list("source", "content__page").first():
        found = msgspec.convert(stored[1], VenueFindings, str_keys=True)
        # New reviews show as soon as they are read, while the worker is at other venues.
        outdated = timeline.judged([venue.pk]).filter(source__gt=stored[0]).exists()
        if not outdated and (span is None or (span.new and found.span.new)):
            return found
        if not outdated and span == Span() and found.whole:
            return found.whole
    own = load_span(timeline, {venue.pk: venue.review_count}, span)[venue.pk]
    return own.findings(span) if own.outline.size else None

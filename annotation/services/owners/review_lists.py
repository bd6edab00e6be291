"""Lists of reviews, most unexpected first: as a worker judged them, or by a run's ranking."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import F, Max, QuerySet

from annotation.models import (
    Dataset,
    Import,
    JudgedReview,
    Overview,
    RankedReview,
    Ranking,
    Review,
    Venue,
)
from annotation.services.datasets.search import ranked_with
from annotation.services.owners.findings import Timeline
from annotation.services.rankings.ranked_lists import Order, judged_order_after, orders_of
from modeling.reader.answers import INCIDENT_LABELS

INCIDENT_CHOICES = {"any": "Any incident", **INCIDENT_LABELS}


def latest_rankings(dataset: Dataset) -> dict[str, Ranking]:
    """By scheme, the dataset's newest ranking."""
    rankings = Ranking.objects.filter(run__dataset=dataset, published=True)
    return {ranking.scheme: ranking for ranking in rankings.order_by("run_id", "pk")}


@dataclass
class ReviewList:
    """Of one venue or of all. Its rows are the ranking's, or without one the judged reviews."""

    dataset: Dataset
    venue: Venue | None = None
    ranking: Ranking | None = None

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.dataset)

    @property
    def explained(self) -> bool:
        return not self.ranking or self.ranking.explained

    @property
    def rows(self) -> QuerySet[Any]:
        if not self.ranking:
            judged = self.timeline.judged([self.venue.pk] if self.venue else None)
            return judged.defer("record").order_by(*JudgedReview.BY_SCORE)
        rows = self.ranking.rows.all()
        return rows.filter(venue=self.venue) if self.venue else rows

    @cached_property
    def order(self) -> Order | None:
        """Of all venues' rows. Judged ones have none while a worker adds to them."""
        if self.venue:
            return None
        return (
            orders_of([self.ranking])[0] if self.ranking else judged_order_after(self.timeline.last)
        )

    @property
    def _reviews(self) -> QuerySet[Review]:
        """With the versions that have been replaced, which a ranking may still show."""
        if self.venue:
            return Review.everything.filter(venue=self.venue, source__lte=self.timeline.last)
        return Review.everything.filter(source__in=self.timeline.imports)

    @cached_property
    def addition(self) -> Import | None:
        """The file whose reviews are marked as new: the last to bring any that the list has."""
        seen = self.ranking.run.last_import_id if self.ranking else self.timeline.last
        files = [one for one in self.timeline.imports if one.imported_count or one.edited_count]
        additions = [one for one in files[1:] if one.pk <= seen]
        if additions and self.venue:
            rows, file = (self._reviews, "source") if self.ranking else (self.rows, "added_by")
            last = rows.filter(**{f"{file}__in": additions}).aggregate(last=Max(file))["last"]
            additions = [one for one in additions if one.pk == last]
        return additions[-1] if additions else None

    @property
    def addition_id(self) -> int | None:
        return self.addition.pk if self.addition else None

    def new(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        if not self.addition:
            return rows.none()
        if self.ranking:
            return rows.filter(review__in=self._reviews.filter(source=self.addition))
        return rows.filter(added_by=self.addition)

    def waiting_count(self) -> int:
        """How many reviews were added, edited or moved here and are not in the list yet."""
        if not self.ranking:
            if Overview.objects.filter(dataset=self.dataset, up_to=self.timeline.last).exists():
                return 0
            return max((self.venue or self.dataset).review_count - self.rows.count(), 0)
        later = [one for one in self.timeline.imports if one.pk > self.ranking.run.last_import_id]
        if self.venue and later:
            return self.venue.reviews.filter(source__in=later).count()
        added = sum(source.imported_count + source.edited_count for source in later)
        return added or Review.everything.filter(source__in=later).count()

    def has_dates(self) -> bool:
        # The dataset's index answers at once, where a venue's reviews would all be read.
        dated = Review.everything.filter(source__in=self.timeline.imports, day__isnull=False)
        return dated.exists() and self._reviews.filter(day__isnull=False).exists()

    def undated_count(self) -> int:
        # Counted apart, each has an index of its own.
        ended = Review.everything.filter(ended_by__in=self.timeline.imports, ended_by__isnull=False)
        ended = ended.filter(venue=self.venue) if self.venue else ended
        dated, gone = (rows.filter(day__isnull=False).count() for rows in (self._reviews, ended))
        return (self.venue or self.dataset).review_count - dated + gone


def narrowed(
    rows: QuerySet[Any],
    dataset: Dataset,
    venue: Venue | None = None,
    *,
    search: str = "",
    reason: str = "",
    polarity: str = "",
    incident: str = "",
    unread: bool = False,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[Any]:
    """A venue's ranked reviews, or judged ones. Without a venue, a search is also of names."""
    if search:
        rows = rows.filter(ranked_with(search, dataset, venue))
    if since or until:
        day = "review__day" if rows.model is RankedReview else "day"
        rows = rows.filter(**{f"{day}__range": (since or date.min, until or date.max)})
    if unread:
        rows = rows.filter(unread=True)
    if incident:
        rows = rows.filter(incident__gt="")  # as the index has it
        rows = rows if incident == "any" else rows.filter(incident=incident)
    if (incident or unread) and rows.model is JudgedReview:
        rows = rows.order_by(F("score").desc(), "pk")  # so few that sorting beats the index of all
    conditions = {"reasons__contains": reason, "polarity": polarity}
    return rows.filter(**{lookup: value for lookup, value in conditions.items() if value})

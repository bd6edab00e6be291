"""What an owner should read first."""

from collections.abc import Iterable, Sequence
from datetime import date

from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from annotation.models import Dataset, Import, RankedReview, Ranking, Review, Venue
from annotation.services.datasets.search import ranked_with
from modeling.reader.answers import INCIDENT_LABELS

INCIDENT_CHOICES = {"any": "Any incident", **INCIDENT_LABELS}
_MOST_LISTED = 20_000


def latest_rankings(dataset: Dataset) -> dict[str, Ranking]:
    """By scheme, the dataset's newest ranking."""
    rankings = Ranking.objects.filter(run__dataset=dataset, published=True)
    return {ranking.scheme: ranking for ranking in rankings.order_by("run_id", "pk")}


def newest_addition(ranking: Ranking, venue: Venue | None) -> Import | None:
    """The import whose reviews are marked as new: the last to bring any that the ranking has."""
    seen = Import.objects.filter(dataset=ranking.run.dataset_id, pk__lte=ranking.run.last_import_id)
    additions = list(seen.filter(Q(imported_count__gt=0) | Q(edited_count__gt=0)))[1:]
    if additions and venue:
        sources = set(venue.reviews.values_list("source", flat=True).distinct())
        additions = [source for source in additions if source.pk in sources]
    return additions[-1] if additions else None


def unranked_count(ranking: Ranking, venue: Venue | None) -> int:
    """How many reviews were added, edited or moved here after the ranking's run."""
    later = Import.objects.filter(dataset=ranking.run.dataset_id, pk__gt=ranking.run.last_import_id)
    added = sum(source.imported_count + source.edited_count for source in later)
    if venue and later:
        return venue.reviews.filter(source__in=later).count()
    return added or Review.everything.filter(source__in=later).count()


def reviews_of(dataset: Dataset, venue: Venue | None = None) -> QuerySet[Review]:
    """With the versions that have been replaced, which a ranking may still show."""
    if venue:
        return Review.everything.filter(venue=venue, source__published=True)
    return Review.everything.filter(source__in=dataset.imports.all())


def _having(reviews: QuerySet[Review], lookup: str, value: object, whole: Sequence[int] = ()) -> Q:
    """The rows of the reviews that match, and of these whole venues.

    Rankings are indexed by venue, so a few reviews are looked for only in their own venues.
    """
    found = dict(reviews.filter(**{lookup: value}).values_list("pk", "venue")[:_MOST_LISTED])
    if len(found) == _MOST_LISTED:
        return Q(**{f"review__{lookup}": value}) | Q(venue__in=_listed(whole))
    if not found and not whole:
        return Q(pk__in=[])
    wanted = Q(review__in=_listed(found)) | Q(venue__in=_listed(whole))
    return Q(venue__in=_listed({*whole, *found.values()})) & wanted


def _listed(keys: Iterable[int]) -> RawSQL:
    """Written out, because the databases limit the number of parameters."""
    return RawSQL(",".join(map(str, [0, *keys])), [])


def narrowed(
    rows: QuerySet[RankedReview],
    dataset: Dataset,
    venue: Venue | None = None,
    *,
    search: str = "",
    reason: str = "",
    polarity: str = "",
    incident: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[RankedReview]:
    """Without a venue, a search is also of the venues' names."""
    reviews = reviews_of(dataset, venue)
    if search:
        rows = rows.filter(ranked_with(search, dataset, venue))
    if since or until:
        rows = rows.filter(_having(reviews, "day__range", (since or date.min, until or date.max)))
    if incident:
        rows = rows.filter(incident__gt="")  # as the index has it
        rows = rows if incident == "any" else rows.filter(incident=incident)
    conditions = {"reasons__contains": reason, "polarity": polarity}
    return rows.filter(**{lookup: value for lookup, value in conditions.items() if value})

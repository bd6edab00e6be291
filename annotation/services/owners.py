"""What an owner should read first, and the links that show it."""

from datetime import date

from django.db.models import Q, QuerySet

from annotation.models import Dataset, OwnerLink, RankedReview, Ranking, Venue
from annotation.services.errors import ConflictError


def latest_rankings(dataset: Dataset) -> dict[str, Ranking]:
    """By scheme, the dataset's newest ranking."""
    rankings = Ranking.objects.filter(run__dataset=dataset, published=True)
    return {ranking.scheme: ranking for ranking in rankings.order_by("run", "pk")}


def narrowed(
    rows: QuerySet[RankedReview],
    *,
    search: str = "",
    search_names: bool = True,
    reason: str = "",
    polarity: str = "",
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[RankedReview]:
    if search:
        in_name = Q(venue__name__icontains=search) if search_names else Q()
        rows = rows.filter(Q(review__text__icontains=search) | in_name)
    conditions = {
        "reasons__contains": reason,
        "polarity": polarity,
        "review__day__gte": since,
        "review__day__lte": until,
    }
    return rows.filter(**{lookup: value for lookup, value in conditions.items() if value})


def create_owner_link(venue: Venue, *, scheme: str) -> OwnerLink:
    if scheme not in latest_rankings(venue.dataset):
        raise ConflictError(f"No finished run of this dataset has a '{scheme}' ranking.")
    return venue.owner_links.create(scheme=scheme)


def revoke_owner_link(link: OwnerLink) -> None:
    link.delete()

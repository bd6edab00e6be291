"""The links that show a venue's page to its owner."""

from annotation.models import OwnerLink, Venue
from annotation.services.errors import ConflictError
from annotation.services.owners.owners import latest_rankings


def create_owner_link(venue: Venue, *, scheme: str) -> OwnerLink:
    if scheme not in latest_rankings(venue.dataset):
        raise ConflictError(f"No finished run of this dataset has a '{scheme}' ranking.")
    return venue.owner_links.create(scheme=scheme)


def revoke_owner_link(link: OwnerLink) -> None:
    link.delete()

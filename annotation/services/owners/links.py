"""The links that show a venue's page to its owner."""

from annotation.models import OwnerLink, Venue
from annotation.services.errors import ConflictError
from annotation.services.owners.overviews import want_findings
from annotation.services.owners.review_lists import latest_rankings
from modeling.schemes import DEFAULT_SCHEME


def create_owner_link(venue: Venue, *, scheme: str) -> OwnerLink:
    if scheme != DEFAULT_SCHEME and scheme not in latest_rankings(venue.dataset):
        raise ConflictError(f"No finished run of this dataset has a '{scheme}' ranking.")
    want_findings(venue.dataset)
    return venue.owner_links.create(scheme=scheme)


def revoke_owner_link(link: OwnerLink) -> None:
    link.delete()

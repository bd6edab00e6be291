"""What a dataset's venues are called."""

from collections import Counter

from django.db import transaction

from annotation.models import Dataset, Import, PairGroup, Venue, VenueAlias
from annotation.services.datasets.additions.venue_matching import Identity
from annotation.services.operations.bulk import MOST_KEYS
from modeling.common.batches import batched
from modeling.files.shapes import folded
from modeling.files.venues import stand_in_name


def identity_of(venue: Venue) -> Identity:
    name = Venue.given_name(venue.name, named=venue.named)
    return Identity(venue.key, name, venue.address, venue.has_id)


def rename_venue(venue: Venue, *, name: str, address: str) -> None:
    """Its id stays, and a file that has the old name or address still finds it."""
    with transaction.atomic():
        venue.refresh_from_db()
        if (name, address) == (venue.name, venue.address):
            return
        # A name that an addition gave is forgotten if that addition is undone.
        given = VenueAlias.objects.filter(venue=venue, fills__name=venue.name)
        giver = given.values_list("added_by", flat=True).first()
        VenueAlias.objects.create(venue=venue, added_by_id=giver, **identity_of(venue)._asdict())
        venue.named |= name != venue.name
        venue.name, venue.address = name, address
        venue.save(update_fields=["name", "named", "address"])
    refresh_labels(venue.dataset)
    venue.refresh_from_db()


def refresh_labels(dataset: Dataset) -> None:
    """Call when venues have come, gone or been renamed."""
    _mark_branches(dataset)
    groups = PairGroup.objects.filter(study__source__dataset=dataset)
    venues = {one.key: one for one in dataset.venues.filter(key__in=groups.values("key"))}
    for key, *shown in groups.values_list("key", "label", "heading", "category").distinct():
        if (venue := venues.get(key)) and shown != [str(venue), venue.name, venue.category]:
            groups.filter(key=key).update(
                label=str(venue), heading=venue.name, category=venue.category
            )


def _mark_branches(dataset: Dataset) -> None:
    """Flag the venues that share a name, so that they show with their address."""
    if not dataset.venues.exclude(address="", is_branch=False).exists():
        return
    rows = dataset.current_venues().values_list("pk", "name", "is_branch")
    venues = [(pk, folded(name), marked) for pk, name, marked in rows.iterator()]
    uses = Counter(name for _, name, _ in venues)
    for wanted in (True, False):
        wrong = (pk for pk, name, marked in venues if marked != wanted == (uses[name] > 1))
        for some in batched(wrong, MOST_KEYS):
            Venue.everything.filter(pk__in=some).update(is_branch=wanted)


def fill_gaps(source: Import) -> None:
    """Give venues the names, addresses and categories that this import was the first to know."""
    for alias in VenueAlias.everything.filter(added_by=source).exclude(fills={}):
        named = {"named": True} if "name" in alias.fills else {}
        Venue.everything.filter(pk=alias.venue_id).update(**alias.fills | named)


def forget_aliases(source: Import) -> None:
    """Undo `fill_gaps`, except where the user has since typed something else."""
    aliases = VenueAlias.everything.filter(added_by=source)
    for alias in aliases.exclude(fills={}).select_related("venue"):
        venue = Venue.everything.filter(pk=alias.venue_id)
        for field, value in alias.fills.items():
            unnamed = {"name": stand_in_name(alias.venue.key), "named": False}
            venue.filter(**{field: value}).update(**unnamed if field == "name" else {field: ""})
    aliases.delete()

"""The links that show a venue's page to its owner, and the addresses that get its digests."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from email.utils import parseaddr
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotation.models import Dataset, Digest, OwnerLink, Recipient, Venue, VenueAlias
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import MOST_KEYS, rest_after
from annotation.services.owners.overviews import want_findings
from annotation.services.owners.review_lists import latest_rankings
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.files import Content
from modeling.files.options import AUTOMATIC, ReadOptions
from modeling.files.table import read_table
from modeling.schemes import DEFAULT_SCHEME
from modeling.text.search_terms import fold

MOST_ADDRESSES = 10  # of a venue
_LONGEST_ADDRESS = 254
_VENUES_A_WRITE = MOST_KEYS // MOST_ADDRESSES
_VENUE_FIELDS = "venue_id", "venue_name"


def links_of(dataset: Dataset) -> QuerySet[OwnerLink]:
    return OwnerLink.objects.filter(venue__dataset=dataset)


def create_owner_link(venue: Venue, *, scheme: str) -> OwnerLink:
    if scheme != DEFAULT_SCHEME and scheme not in latest_rankings(venue.dataset):
        raise ConflictError(f"No finished run of this dataset has a '{scheme}' ranking.")
    want_findings(venue.dataset)
    return venue.owner_links.create(scheme=scheme)


def venues_without_links(dataset: Dataset) -> QuerySet[Venue]:
    return dataset.current_venues().filter(~Exists(OwnerLink.objects.filter(venue=OuterRef("pk"))))


def create_missing_links(dataset: Dataset) -> int:
    """One for each venue that has none. Returns how many."""
    want_findings(dataset)
    count, lacking = 0, venues_without_links(dataset).order_by("pk").values_list("pk", flat=True)
    for some in batched(list(lacking), MOST_KEYS):
        with rest_after(), transaction.atomic():
            still = lacking.filter(pk__in=some)
            links = [OwnerLink(venue_id=venue, scheme=DEFAULT_SCHEME) for venue in still]
            count += len(OwnerLink.objects.bulk_create(links))
    return count


def allow_replies(links: QuerySet[OwnerLink], allowed: bool = True) -> int:
    return links.exclude(can_reply=allowed).update(can_reply=allowed)


def revoke_owner_link(link: OwnerLink) -> None:
    link.delete()


def read_addresses(text: str) -> list[str]:
    """As people paste them: with or without a name, and parted by commas or semicolons."""
    parts = filter(None, map(str.strip, text.translate(str.maketrans(";\n", ",,")).split(",")))
    return list(dict.fromkeys(map(_address, parts)))


def _address(text: str) -> str:
    address = (parseaddr(text)[1] if text.endswith(">") else text).lower().removeprefix("mailto:")
    try:
        validate_email(address if len(address) <= _LONGEST_ADDRESS else "")
    except ValidationError:
        raise InputError(f"'{text[:60]}' is not an email address.") from None
    return address


def _recipients(dataset: Dataset, addresses: Collection[str]) -> dict[str, Recipient]:
    new = [Recipient(dataset=dataset, email=address) for address in addresses]
    Recipient.objects.bulk_create(new, ignore_conflicts=True)
    return {
        one.email: one for one in Recipient.objects.filter(dataset=dataset, email__in=addresses)
    }


def set_link_address(link: OwnerLink, address: str) -> None:
    """Blank for none. Its digests start with the next addition."""
    dataset, address = link.venue.dataset, address and _address(address)
    recipient = _recipients(dataset, [address])[address] if address else None
    if recipient != link.recipient:
        link.recipient, link.told_up_to = recipient, dataset.imports.latest("pk").pk
        link.save(update_fields=["recipient", "told_up_to"])


def set_addresses(dataset: Dataset, addresses: Mapping[int, Collection[str]]) -> None:
    """Replace those of these venues. Each has a link of its own, which can be revoked alone."""
    if any(len(own) > MOST_ADDRESSES for own in addresses.values()):
        raise InputError(f"A venue can have up to {MOST_ADDRESSES} addresses.")
    want_findings(dataset)
    for venues in batched(addresses, _VENUES_A_WRITE):
        with rest_after(), transaction.atomic():
            _set_addresses(dataset, {venue: addresses[venue] for venue in venues})


def _set_addresses(dataset: Dataset, addresses: Mapping[int, Collection[str]]) -> None:
    recipients = _recipients(dataset, {one for own in addresses.values() for one in own})
    mailed = Digest.objects.filter(link=OuterRef("pk"), status__in=Digest.MAY_HAVE_ARRIVED)
    links: dict[int, list[Any]] = defaultdict(list)
    for link in OwnerLink.objects.filter(venue__in=addresses).annotate(mailed=Exists(mailed)):
        links[link.venue_id].append(link)
    changed, new, last = set(), [], dataset.imports.latest("pk").pk
    for venue, own in addresses.items():
        wanted, free = [recipients[address].pk for address in own], []
        for link in links[venue]:
            if link.recipient_id in wanted:
                wanted.remove(link.recipient_id)
                continue
            link.recipient_id = None
            changed.add(link)
            free += [] if link.mailed else [link]
        for recipient in wanted:
            given = free.pop(0) if free else OwnerLink(venue_id=venue, scheme=DEFAULT_SCHEME)
            given.recipient_id, given.told_up_to = recipient, last
            new += [] if given.pk else [given]
    OwnerLink.objects.bulk_update(changed, ["recipient", "told_up_to"])
    OwnerLink.objects.bulk_create(new)


def import_addresses(
    dataset: Dataset, content: Content, options: ReadOptions = AUTOMATIC
) -> tuple[int, list[str]]:
    """Replace the addresses of the venues that the file gives any. Returns how many, and notes."""
    table = read_table(content, required=["email"], optional=_VENUE_FIELDS, options=options)
    if not table.columns.keys() & _VENUE_FIELDS and dataset.venue_count > 1:
        raise InputError("No 'venue_id' or 'venue_name' column says whose each address is.")
    by_id, by_name = _venues_by_label(dataset)
    addresses: dict[int, dict[str, None]] = defaultdict(dict)
    unknown = []
    for line, key, name, cell in zip(
        table.lines, *map(table.labels, (*_VENUE_FIELDS, "email")), strict=True
    ):
        try:
            given = read_addresses(cell)
        except InputError as error:
            raise InputError(f"Line {line}: {error} Nothing was changed.") from None
        venues = by_id.get(key) or by_name.get(fold(name or key), set())
        if given and len(venues) == 1:
            addresses[min(venues)].update(dict.fromkeys(given))
        elif given:
            unknown.append(f"'{(name or key)[:40]}' (line {line})")
    listed = ", ".join(unknown[:5]) + ", …" * (len(unknown) > 5)
    notes = [f"Left out {counted(len(unknown), 'row')} naming no single venue: {listed}."]
    if not addresses:
        raise InputError(notes[0] if unknown else "The file has no email address.")
    set_addresses(dataset, addresses)
    return len(addresses), notes if unknown else []


def _venues_by_label(dataset: Dataset) -> Iterable[Mapping[str, set[int]]]:
    """By id and by name. One that a venue has now beats one that it had before."""
    venues = list(dataset.current_venues())
    earlier = VenueAlias.objects.filter(venue__in=dataset.current_venues())
    by_id, by_name = defaultdict(set), defaultdict(set)
    for venue, key, name in earlier.values_list("venue", "key", "name"):
        by_id[key].add(venue)
        by_name[fold(name)].add(venue)
    named = defaultdict(set)
    for one in venues:
        for name in (one.name, one.full_name):
            named[fold(name)].add(one.pk)
    named[""] = {one.pk for one in venues}  # a dataset's only venue needs no name
    return by_id | {one.key: {one.pk} for one in venues}, by_name | named


def set_subscribed(recipient: Recipient, subscribed: bool) -> None:
    """For all of the dataset's venues. Only the holder of its token may do either."""
    recipient.unsubscribed_at = None if subscribed else recipient.unsubscribed_at or timezone.now()
    recipient.save(update_fields=["unsubscribed_at"])

"""Gives every review a venue."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import accumulate, compress

from modeling.files.options import MAX_LABEL_LENGTH

ONLY_VENUE = "all"
ONLY_VENUE_NAME = "All reviews"
NO_VENUE = "(no venue)"


def settled_venues(ids: list[str], names: list[str]) -> tuple[list[str], list[str]]:
    """Ids and names in which a blank id follows its name, and a file with neither is one venue."""
    if all(ids):
        return ids, names
    if not any(ids) and not any(names):
        return [ONLY_VENUE] * len(ids), [ONLY_VENUE_NAME] * len(ids)
    named = {(name, venue_id) for name, venue_id in zip(names, ids, strict=True) if venue_id}
    branches = Counter(name for name, _ in named)
    id_of = {name: venue_id for name, venue_id in named if name and branches[name] == 1}
    rows = zip(ids, names, strict=True)
    return [venue_id or id_of.get(name, name) or NO_VENUE for venue_id, name in rows], names


def branch_ids(names: list[str], addresses: list[str]) -> list[str]:
    """Where a file has no ids, the address tells two branches with one name apart."""
    places = list(zip(names, addresses, strict=True))
    ids = {
        (name, address): address and (f"{name}, {address}" if name else address)
        for name, address in set(places)
    }
    return list(map(ids.__getitem__, places))


def stand_in_name(venue_id: str) -> str:
    return ONLY_VENUE_NAME if venue_id == ONLY_VENUE else venue_id


def is_source_id(venue_id: str, name: str, address: str) -> bool:
    """False for an id that was made here, of the name and the address."""
    return venue_id not in (name, f"{name}, {address}", address, ONLY_VENUE, NO_VENUE)


def addresses_of(ids: list[str], addresses: list[str]) -> dict[str, str]:
    """By venue id. Where rows disagree, the commonest wins."""
    uses = Counter(compress(zip(ids, addresses, strict=True), addresses))
    rarest_first = sorted(uses, key=lambda place: (uses[place], place))
    return {venue_id: address[:MAX_LABEL_LENGTH] for venue_id, address in rarest_first}


def with_typed_name(ids: list[str], names: list[str], typed: str) -> list[str]:
    """The name that the user typed goes to the rows with no venue, or to the file's only id."""
    if len(set(filter(None, ids))) == 1 and (all(ids) or not any(names)):
        return [typed] * len(ids)
    return [name or ("" if venue_id else typed) for venue_id, name in zip(ids, names, strict=True)]


def ids_of_names(labels: list[str], ids: Collection[str]) -> list[str]:
    """A name stands for an id that is this name and an address, if there is only one such."""
    unknown, found = set(labels).difference(ids), defaultdict(list)
    for venue_id in ids if unknown else ():
        for name in unknown.intersection(accumulate(venue_id.split(", "), "{}, {}".format)):
            found[name].append(venue_id)
    return [found[label][0] if len(found[label]) == 1 else label for label in labels]

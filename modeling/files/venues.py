"""Gives every review a venue."""

from collections import Counter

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

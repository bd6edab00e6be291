"""Merging venues. It is an import with no file, so past runs keep theirs and it can be undone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from django.db import transaction

from annotation.models import Dataset, Import, Menu, OwnerLink, Review, Venue
from annotation.services.datasets.additions.marks import Marks, stored_marks
from annotation.services.datasets.additions.plans import import_sizes
from annotation.services.datasets.additions.reranking import ranking_again
from annotation.services.datasets.additions.review_matching import ReviewMatcher
from annotation.services.datasets.additions.venue_matching import may_be_one_place
from annotation.services.datasets.drafts import Draft, discard_drafts, refuse_if_busy
from annotation.services.datasets.venues import identity_of, refresh_labels
from annotation.services.errors import ConflictError
from annotation.services.operations.bulk import MOST_KEYS, insert_rows
from annotation.services.owners.follow_up import carry_over
from modeling.common.batches import batched
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.files.shapes import folded

Merge = tuple[Venue, Venue]  # the one that goes, and the one that takes its reviews

MOST_MERGES = 900  # at once
_MOST_NAMESAKES = 50  # to compare with each other
_COPIED = "key", "user_key", "text", "item", "stars", "date", "day", "earlier_id"


def likely_merges(dataset: Dataset) -> list[Merge]:
    """Two venues from different files with one name, which no address or id tells apart."""
    imports = list(dataset.imports.all())
    if len(imports) < 2:
        return []
    ids_apart = len({source.mapping.get("venue_id") for source in imports} - {None}) < 2
    by_name = defaultdict(list)
    rows = dataset.current_venues().order_by("pk")
    for venue in rows.values_list("pk", "added_by", "name", "address", "has_id", named=True):
        by_name[folded(venue.name)].append(venue)

    def alike(one: Any, other: Any) -> bool:
        apart = one.added_by == other.added_by or (ids_apart and one.has_id and other.has_id)
        return not apart and may_be_one_place(one.address, other.address)

    pairs = []
    for group in (some for some in by_name.values() if 1 < len(some) <= _MOST_NAMESAKES):
        twins = {one.pk: [other.pk for other in group if alike(one, other)] for one in group}
        pairs += [
            (pk, one[0])
            for pk, one in twins.items()
            if len(one) == 1 and one[0] < pk and twins[one[0]] == [pk]
        ]
    venues = dataset.venues.in_bulk([pk for pair in pairs[:MOST_MERGES] for pk in pair])
    return [(venues[pk], venues[into]) for pk, into in pairs[:MOST_MERGES]]


def merge_venues(dataset: Dataset, merges: Sequence[Merge]) -> Import:
    """A review that both venues have from different files is kept once."""
    if not 0 < len(merges) <= MOST_MERGES:
        raise InputError(f"Choose from 1 to {MOST_MERGES} venues to merge.")
    going = [venue.pk for venue, _ in merges]
    if len(set(going)) < len(going) or {into.pk for _, into in merges} & set(going):
        raise InputError("A venue can be merged only once, and not into itself or one that goes.")
    with transaction.atomic():
        refuse_if_busy(dataset)
        current = set(dataset.current_venues().values_list("pk", flat=True))
        if gone := [venue for merge in merges for venue in merge if venue.pk not in current]:
            raise ConflictError(f"'{gone[0]}' has been merged already.")
        draft = Draft(dataset)
    try:
        _move_reviews(draft, merges)
        draft.prepare()
        with transaction.atomic(), ranking_again(dataset):
            draft.source.merges = [_hand_over(draft, *merge) for merge in merges]
            draft.publish(venue_change=-len(merges))
    except BaseException:
        discard_drafts(dataset.drafts().filter(pk=draft.source.pk))
        raise
    refresh_labels(dataset)
    return draft.source


def _marks(venues: Sequence[int]) -> Marks:
    parts = batched(venues, MOST_KEYS)
    return np.concatenate([stored_marks(Review.objects.filter(venue__in=p), []) for p in parts])


def _move_reviews(draft: Draft, merges: Sequence[Merge]) -> None:
    targets, joining = {venue.pk: into.pk for venue, into in merges}, defaultdict(list)
    for venue, into in targets.items():
        joining[into].append(venue)
    sizes, kept = import_sizes(list(draft.dataset.imports.all())), _marks(list(joining))
    # One venue for each target at a time, so that those that go are compared with each other too.
    for venues in zip_longest(*joining.values()):
        moving = _marks(list(filter(None, venues)))
        moving["venue"] = list(map(targets.__getitem__, moving["venue"].tolist()))
        matcher = ReviewMatcher(moving, kept, sizes, same_layout=False)
        matcher.match()
        twice = (matcher.partners >= 0) & (kept["source"][matcher.partners] != moving["source"])
        draft.source.duplicate_count += int(twice.sum())
        twins = zip(moving["pk"][twice], kept["pk"][matcher.partners[twice]], strict=True)
        carry_over(draft.dataset, {int(dropped): int(twin) for dropped, twin in twins})
        copies = _copies(draft, moving["pk"][~twice].tolist(), targets)
        insert_rows(Review, ["source_id", "venue_id", *_COPIED], copies)
        draft.end_reviews(moving["pk"].tolist())
        kept = np.concatenate([kept, moving[~twice]])
    if count := draft.source.duplicate_count:
        draft.source.notes = [f"Kept one of each of {counted(count, 'review')} that both had."]


def _copies(draft: Draft, pks: list[int], targets: dict[int, int]) -> Iterator[tuple[object, ...]]:
    for some in batched(pks, MOST_KEYS):
        rows = Review.everything.filter(pk__in=some).order_by("pk")
        for venue, *cells in rows.values_list("venue", *_COPIED):
            yield draft.source.pk, targets[venue], *cells


def _hand_over(draft: Draft, venue: Venue, into: Venue) -> dict[str, object]:
    """Returns what undoing needs."""
    Venue.everything.filter(pk=venue.pk).update(merged_into=into, merged_by=draft.source)
    draft.learn([(into.pk, identity_of(venue), venue.category)])
    links = list(venue.owner_links.values_list("pk", flat=True))
    OwnerLink.objects.filter(pk__in=links).update(venue=into)
    merge = {"venue": venue.pk, "links": links, "name": venue.full_name, "into": into.full_name}
    return merge | {"menu": _hand_over_menu(venue, into)}


def _hand_over_menu(venue: Venue, into: Venue) -> int | None:
    """Returns the copy's primary key. A menu that someone checked beats a proposed one."""
    if not (menu := Menu.objects.filter(venue=venue).values("lines", "proposed").first()):
        return None
    if not menu["proposed"]:
        Menu.objects.filter(venue=into, proposed=True).delete()
    copy, made = Menu.objects.get_or_create(venue=into, defaults=menu)
    return copy.pk if made else None

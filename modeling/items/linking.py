"""Each venue's items, and where its reviews mention them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import numpy as np

from modeling.files.reviews import Review
from modeling.items.aliases import Aliases, name_words
from modeling.items.base import Mentions, VenueItems
from modeling.items.mentions import find_mentions
from modeling.items.names import Words, display_name, keys_of
from modeling.progress import Progress, ignore_progress


def link_items(
    reviews: Sequence[Review],
    menus: Mapping[str, Sequence[str]],
    on_progress: Progress = ignore_progress,
) -> list[VenueItems]:
    """The venues that have both reviews and items, in id order."""
    venues = []
    done = 0
    for venue_id, own in reviews_by_venue(reviews).items():
        on_progress("Finding mentions", done / len(reviews))
        done += len(own)
        items, item_of = _items(menus.get(venue_id, ()), {review.item for review in own})
        if items:
            subject = [item_of.get(review.item, -1) for review in own]
            mentions = _mentions(own, items, subject)
            venues.append(VenueItems(venue_id, own, items, np.array(subject, np.int64), mentions))
    return venues


def reviews_by_venue(reviews: Sequence[Review]) -> dict[str, list[Review]]:
    """Venues in id order, and their reviews in an order that does not depend on the file's."""
    grouped = defaultdict(list)
    for review in reviews:
        grouped[review.venue_id].append(review)
    return {
        venue_id: sorted(own, key=lambda review: (crc32(review.text.encode()), review))
        for venue_id, own in sorted(grouped.items())
    }


def venue_words(reviews: Sequence[Review]) -> frozenset[str]:
    """The words of the name and id of the venue that these reviews are of."""
    names = {review.venue_name for review in reviews} | {reviews[0].venue_id}
    return frozenset(key for name in names for key in keys_of(name))


def menu_items(menu: Iterable[str]) -> dict[str, str]:
    """The item of each line. Variants of one dish, such as its sizes, go by the name they share."""
    variants = defaultdict(list)
    for line in sorted(set(filter(str.strip, menu)), key=lambda line: (len(line), line)):
        variants[name_words(line)].append(line)
    return {
        line: line if len(lines) == 1 else display_name(lines[0])
        for lines in variants.values()
        for line in lines
    }


def _items(menu: Iterable[str], reviewed: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """The items, sorted, and the one that each value of the `item` column is."""
    on_menu = {name_words(line): item for line, item in menu_items(menu).items()}
    # These values are names already: "Small Palace" and "Large Palace" are two places.
    first_with: dict[Words, str] = {}
    chosen = {
        value: on_menu.get(name_words(value))
        or first_with.setdefault(tuple(keys_of(value)) or (value,), value)
        for value in sorted(filter(str.strip, reviewed), key=lambda value: (len(value), value))
    }
    items = sorted({*on_menu.values(), *chosen.values()})
    place = {item: number for number, item in enumerate(items)}
    return items, {value: place[item] for value, item in chosen.items()}


def _mentions(reviews: list[Review], items: list[str], subject: list[int]) -> Mentions:
    aliases = Aliases(items, venue_words(reviews))
    found = find_mentions([review.text for review in reviews], subject, aliases)
    unnamed = np.array(subject) >= 0
    unnamed[found[found[:, 1] == np.take(subject, found[:, 0]), 0]] = False
    empty = [(review, subject[review], 0, 0) for review in np.flatnonzero(unnamed).tolist()]
    review, item, start, end = np.vstack([found, np.array(empty, np.int64).reshape(-1, 4)]).T
    order = np.lexsort((end, start, review))
    return Mentions(review[order], item[order], start[order], end[order])

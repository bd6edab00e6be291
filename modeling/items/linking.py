"""Each venue's items, and where its reviews mention them."""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import nan
from zlib import crc32

import numpy as np

from modeling.common.batches import text_batches
from modeling.common.progress import Progress, ignore_progress
from modeling.files.reviews import Review
from modeling.items.base import Mentions, VenueItems
from modeling.items.matching import Match
from modeling.items.mentions import Linker, Mention, Read, leaning_of
from modeling.items.names import Words, display_name, keys_of, name_words
from modeling.reader.reading import Reader
from modeling.text.language import UNREADABLE, language_of
from modeling.text.sentences import Span, passages, sentence_spans

_CHARACTERS_AT_ONCE = 300_000
# The second paper counts this as a mention of the item that a review is of.
_THIS_PLACE = re.compile(r"[Tt]his (?:place|spot|site|attraction|dish)\b")


def link_items(
    reviews: Sequence[Review],
    menus: Mapping[str, Sequence[str]],
    reader: Reader,
    on_progress: Progress = ignore_progress,
) -> list[VenueItems]:
    """The venues that have both reviews and items, in id order."""
    venues = []
    done = 0

    def report(_: str, read: float) -> None:
        on_progress("Finding mentions", (done + read * len(own)) / len(reviews))

    for venue_id, own in reviews_by_venue(reviews).items():
        items, item_of = _items(menus.get(venue_id, ()), {review.item for review in own})
        if items:
            subject = [item_of.get(review.item, -1) for review in own]
            mentions = _mentions(own, Linker(items, venue_words(own)), subject, reader, report)
            venues.append(VenueItems(venue_id, own, items, np.array(subject, np.int64), mentions))
        done += len(own)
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


def _mentions(
    reviews: list[Review], linker: Linker, subjects: list[int], reader: Reader, report: Progress
) -> Mentions:
    texts, reviewed = [review.text for review in reviews], frozenset(subjects)
    places, leanings = array("q"), array("d")
    for batch in text_batches(texts, _CHARACTERS_AT_ONCE):
        report("", batch.start / len(texts))
        matches = {review: linker.matches(texts[review]) for review in batch}
        # An item with reviews of its own is judged by those, not by asides in others' reviews.
        passage_of = {
            (review, match): (review, span)
            for review, own in matches.items()
            for match, span in _passages_of(
                texts[review], [m for m in own if subjects[review] < 0 or not m.items <= reviewed]
            )
        }
        wanted = list(dict.fromkeys(passage_of.values()))
        found = reader.opinions([texts[review][slice(*span)] for review, span in wanted])
        read = {key: Read(one, key[1][0]) for key, one in zip(wanted, found, strict=True) if one}
        read_at = {key: read.get(passage) for key, passage in passage_of.items()}
        for review, own in matches.items():
            text, subject = texts[review], subjects[review]
            mentions = linker.mentions(text, [(m, read_at.get((review, m))) for m in own], subject)
            for start, end, item, opinion, outright in _with_subject(text, list(mentions), subject):
                places.extend((review, item, start, end, outright))
                leanings.append(leaning_of(opinion) if opinion else nan)
    review_at, item_at, starts, ends, sure = np.array(places, np.int64).reshape(-1, 5).T
    return Mentions(review_at, item_at, starts, ends, np.array(leanings), sure > 0)


def _passages_of(text: str, matches: list[Match]) -> list[tuple[Match, Span]]:
    """The reader's own passages, so that what another command has read is not read again."""
    runs = passages(sentence_spans(text)) if matches else []
    if not runs or language_of(text) == UNREADABLE:
        return []
    spans = [(run[0][0], run[-1][1]) for run in runs]
    starts = [start for start, _ in spans]
    return [(match, spans[max(bisect_right(starts, match.start) - 1, 0)]) for match in matches]


def _with_subject(text: str, mentions: list[Mention], subject: int) -> list[Mention]:
    if subject < 0:
        return mentions
    mentions += (Mention(*found.span(), subject) for found in _THIS_PLACE.finditer(text))
    kept = list(_apart(sorted(mentions, key=lambda mention: mention.start)))
    named = any(mention.item == subject for mention in kept)
    return kept if named else [Mention(0, 0, subject), *kept]


def _apart(mentions: list[Mention]) -> Iterator[Mention]:
    reach = 0
    for mention in mentions:
        if mention.start >= reach:
            reach = mention.end
            yield mention

"""Venues with a few reviews planted from another kind of venue (the paper's section 6.1)."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import MixSettings
from modeling.files.reviews import Review, Venue
from modeling.files.writing import Row

# Not `item`: the name of another venue's dish would give a planted review away.
MIXED_COLUMNS = (
    *("review_id", "venue_id", "venue_name", "category", "user_id", "text", "stars", "date"),
    *("dataset", "pseudo_venue"),
)
_LARGE_CATEGORIES = 3

Pools = dict[str, list[str]]  # category → venue ids


@dataclass(frozen=True)
class Plan:
    """Which venues may be mixed. No venue is used twice in one dataset."""

    hosts: Pools
    donors: Pools
    count: int  # of pseudo-venues in each dataset
    notes: list[str]


def plan_mixing(sizes: Mapping[Venue, int], settings: MixSettings) -> Plan:
    """`sizes` has each venue's number of reviews."""

    def pools(categories: Sequence[str], least: int) -> Pools:
        found = defaultdict(list)
        for venue in sorted(sizes):
            if sizes[venue] >= least and (venue.category in categories or not categories):
                found[venue.category if categories else ""].append(venue.venue_id)
        return dict(found)

    large, small = _categories(Counter(v.category for v in sizes if v.category), settings)
    hosts, donors = pools(large, settings.own_reviews), pools(small, settings.planted_reviews)
    host_count, donor_count = (sum(map(len, side.values())) for side in (hosts, donors))
    if large:
        others = ", ".join(small) if len(small) <= 5 else f"{len(small)} others"
        notes = [f"Large categories: {', '.join(large)}. Small categories: {others}."]
        possible = min(host_count, donor_count)
    else:
        notes = ["There are not two categories to mix, so any two venues are mixed."]
        possible = min(host_count, donor_count // 2)

    if possible < settings.pseudo_venues:
        supply = (
            f"Each takes one of the {counted(host_count, 'venue')} that can give "
            f"{settings.own_reviews} reviews, and another of the {donor_count:,} that can give "
            f"{settings.planted_reviews}."
        )
        if not possible:
            raise InputError(f"No pseudo-venue can be made. {supply}")
        notes.append(f"Only {counted(possible, 'pseudo-venue')} can be made. {supply}")
    return Plan(hosts, donors, min(possible, settings.pseudo_venues), notes)


def _categories(venues: Counter[str], settings: MixSettings) -> tuple[list[str], list[str]]:
    large, small = list(settings.large_categories), list(settings.small_categories)
    known = sorted(venues, key=lambda category: (-venues[category], category))
    for category in large + small:
        if category not in venues:
            listed = ", ".join(known[:20]) or "none"
            raise InputError(f"No venue has the category '{category}'. The commonest: {listed}.")
        if category in large and category in small:
            raise InputError(f"The category '{category}' cannot be both large and small.")
    if len(known) < 2 and not (large or small):
        return [], []
    free = [category for category in known if category not in large + small]
    large = large or free[: _LARGE_CATEGORIES if small else min(_LARGE_CATEGORIES, len(free) - 1)]
    small = small or [category for category in free if category not in large]
    if not (large and small):
        raise InputError("Leave at least one category to be large, and one to be small.")
    return large, small


class MixedReview(NamedTuple):
    review_id: str
    text: str
    planted: bool


class PseudoVenue(NamedTuple):
    """It goes by the id, name and category of its host."""

    host: Venue
    donor: Venue
    reviews: list[MixedReview]


def draw_pseudo_venues(
    reviews: Sequence[Review], plan: Plan, settings: MixSettings, *, seed: int, number: int
) -> list[PseudoVenue]:
    """Those of one dataset, in the order of their ids."""
    random = np.random.default_rng([seed, number])
    taken: dict[str, list[Review]] = {}

    def take_venues(pools: Pools) -> list[str]:
        left = [[venue for venue in pool if venue not in taken] for pool in pools.values()]
        for _ in range(plan.count):
            left = [pool for pool in left if pool]
            pool = left[random.integers(len(left))]  # a category first, then one of its venues
            taken[pool.pop(random.integers(len(pool)))] = []
        return list(taken)[-plan.count :]

    def sample(venue_id: str, count: int, *, planted: bool) -> list[MixedReview]:
        own = sorted(taken[venue_id])
        chosen = (own[place] for place in random.choice(len(own), count, replace=False))
        return [MixedReview(review.review_id, review.text, planted) for review in chosen]

    def venue(venue_id: str) -> Venue:
        first = min(taken[venue_id])
        return Venue(venue_id, first.venue_name, first.category)

    sources = list(zip(take_venues(plan.hosts), take_venues(plan.donors), strict=True))
    for review in reviews:
        if review.venue_id in taken:
            taken[review.venue_id].append(review)
    return sorted(
        PseudoVenue(
            venue(host),
            venue(donor),
            sample(host, settings.own_reviews, planted=False)
            + sample(donor, settings.planted_reviews, planted=True),
        )
        for host, donor in sources
    )


def mix(reviews: Iterable[Review], pseudo_venues: Sequence[PseudoVenue]) -> Iterator[Review]:
    """One dataset. The source venues leave the corpus, and all others stay as background."""
    hosts = {review.review_id: one.host for one in pseudo_venues for review in one.reviews}
    sources = {venue.venue_id for one in pseudo_venues for venue in (one.host, one.donor)}
    for review in reviews:
        if host := hosts.get(review.review_id):
            yield review._replace(
                venue_id=host.venue_id, venue_name=host.name, category=host.category, item=""
            )
        elif review.venue_id not in sources:
            yield review


def blind_ids(pseudo_venues: Sequence[PseudoVenue], number: int) -> Callable[[str], str]:
    """The ids of an exported dataset. A review's own id often tells which venue it is from.

    They differ with the mixing, so that scores for another one cannot be taken for these.
    """
    mixed = [sorted(review.review_id for review in one.reviews) for one in pseudo_venues]
    key = blake2b(json.dumps(mixed).encode()).digest()
    return lambda review_id: (
        f"d{number + 1}-{blake2b(review_id.encode(), digest_size=8, key=key).hexdigest()}"
    )


def blind_rows(
    reviews: Iterable[Review], pseudo_venues: Sequence[PseudoVenue], number: int
) -> Iterator[Row]:
    """A dataset for an outside ranker, in MIXED_COLUMNS. No field or order marks the planted."""
    blind, hosts = blind_ids(pseudo_venues, number), {one.host.venue_id for one in pseudo_venues}
    fields = attrgetter(*MIXED_COLUMNS[2:-2])
    held_back = []
    # A database gives its rows in any order.
    for review in mix(sorted(reviews, key=attrgetter("venue_id", "review_id")), pseudo_venues):
        # So that grouping by venue cannot join one dataset's host to another's.
        ids = blind(review.review_id), f"d{number + 1}-{review.venue_id}"
        row = (*ids, *fields(review), number + 1, review.venue_id in hosts)
        if row[-1]:
            held_back.append(row)
        else:
            yield row
    yield from sorted(held_back, key=itemgetter(1, 0))

"""Venues with a few reviews planted from another kind of venue (the paper's section 6.1)."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import MixSettings
from modeling.files.reviews import Review, Venue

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


def mix(
    reviews: Sequence[Review], plan: Plan, settings: MixSettings, *, seed: int, number: int
) -> tuple[list[Review], dict[str, float]]:
    """One dataset, and its grades: 1 for a planted review, 0 for its pseudo-venue's own.

    The source venues leave the corpus. All others stay as background, ungraded.
    """
    random = np.random.default_rng([seed, number])
    by_venue = defaultdict(list)
    for review in sorted(reviews):
        by_venue[review.venue_id].append(review)

    def take_venues(pools: Pools) -> list[list[Review]]:
        left = [[venue for venue in pool if venue in by_venue] for pool in pools.values()]
        taken = []
        for _ in range(plan.count):
            left = [pool for pool in left if pool]
            pool = left[random.integers(len(left))]  # a category first, then one of its venues
            taken.append(by_venue.pop(pool.pop(random.integers(len(pool)))))
        return taken

    def sample(venue: list[Review], count: int) -> list[Review]:
        return [venue[place] for place in random.choice(len(venue), count, replace=False)]

    mixed, grades = [], {}
    for host, donor in zip(take_venues(plan.hosts), take_venues(plan.donors), strict=True):
        label = {name: getattr(host[0], name) for name in ("venue_id", "venue_name", "category")}
        for source, count, grade in (
            (host, settings.own_reviews, 0.0),
            (donor, settings.planted_reviews, 1.0),
        ):
            for review in sample(source, count):
                mixed.append(review._replace(**label))
                grades[review.review_id] = grade
    return mixed + [review for venue in by_venue.values() for review in venue], grades

"""Venues and review pairs on which two schemes disagree: most (the paper's section 5.1), or any."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice, pairwise
from statistics import fmean

import numpy as np

from modeling.common.arrays import Floats, Ints, offsets_of
from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.settings import PairSettings
from modeling.evaluation.correlation import average_ranks, spearman
from modeling.evaluation.opposed import (
    Spent,
    VenueRanks,
    overtaken,
    random_pairs,
    spend,
    widest_pairs,
)
from modeling.text.words import wording_key

_TRIES_WITH_FEW_TEXTS = 3


@dataclass(frozen=True)
class Pair:
    """The first scheme ranks review_a higher, and the second review_b."""

    venue: int
    spearman: float
    review_a: int
    review_b: int
    rank_gap: float  # the sum of the two schemes' gaps


@dataclass(frozen=True)
class Selection:
    pairs: list[Pair]
    mean_spearman: float  # over the venues that gave pairs
    shortfall: str  # why there are fewer pairs than were asked for, or ""


def choose_pairs(
    venue: Ints,
    first_scores: Floats,
    second_scores: Floats,
    texts_of: Callable[[list[int]], Sequence[str]],
    settings: PairSettings,
    *,
    sample_by: np.random.Generator | None = None,
    avoid: Iterable[frozenset[int]] = (),
) -> Selection:
    """Reviews come by venue, each venue's in the first scheme's rank order, which settles ties.

    Reviews are named by their place in these arrays. `texts_of` is asked once, and only about
    reviews of the chosen venues. `sample_by` draws venues and pairs at random, in place of the
    extremes. `avoid` holds pairs not to give, each as its two `wording_key`s.
    """
    sizes = np.bincount(venue)
    scored = np.flatnonzero(~np.isnan(first_scores) & ~np.isnan(second_scores))
    group = venue[scored]
    first = average_ranks(group, first_scores[scored])
    second = average_ranks(group, second_scores[scored])
    rho = spearman(group, first, second, len(sizes)).round(12)

    large = sizes >= settings.min_reviews
    eligible = np.flatnonzero(large & ~np.isnan(rho))
    offsets = offsets_of(np.bincount(group, minlength=len(sizes)))

    def members(number: int) -> slice:
        return slice(offsets[number], offsets[number + 1])

    if sample_by is None:
        chosen = eligible[np.argsort(rho[eligible], kind="stable")][: settings.venues].tolist()
    else:
        shuffled = sample_by.permutation(eligible).tolist()
        split = (n for n in shuffled if overtaken(first[members(n)], second[members(n)]).any())
        chosen = sorted(islice(split, settings.venues), key=lambda number: rho[number])

    wording = np.zeros(len(scored), np.int64)
    in_chosen = np.isin(group, chosen)
    wording[in_chosen] = list(map(wording_key, texts_of(scored[in_chosen].tolist())))
    spent: Spent = {}
    for keys in avoid:
        spend(spent, *keys)

    pairs, wanted = [], settings.pairs_per_venue
    for number in chosen:
        own = members(number)
        ranks = VenueRanks(first[own], second[own], wording[own])
        if sample_by is None:
            found = widest_pairs(ranks, wanted, spent)
        else:
            found = random_pairs(ranks, wanted, spent, sample_by)
        reviews = scored[own].tolist()
        pairs += [Pair(number, float(rho[number]), reviews[a], reviews[b], g) for a, b, g in found]

    shortfall = _shortfall(settings, int(large.sum()), len(eligible), len(pairs))
    if not pairs:
        raise InputError(shortfall)
    return Selection(pairs, fmean({p.venue: p.spearman for p in pairs}.values()), shortfall)


def choose_tops(
    venue: Ints,
    first_scores: Floats,
    second_scores: Floats,
    most_venues: int,
    *,
    sample_by: np.random.Generator | None = None,
) -> list[Pair]:
    """Each scheme's best of a venue, where each prefers its own. Rows are as for `choose_pairs`."""
    first, second = average_ranks(venue, first_scores), average_ranks(venue, second_scores)
    offsets = offsets_of(np.bincount(venue))
    rho = spearman(venue, first, second, len(offsets) - 1).round(12)
    pairs = []
    for number, (start, end) in enumerate(pairwise(offsets.tolist())):
        a, b = (start + int(one[start:end].argmax()) for one in (first_scores, second_scores))
        if first_scores[a] > first_scores[b] and second_scores[b] > second_scores[a]:
            gap = abs(first[a] - first[b]) + abs(second[a] - second[b])
            pairs.append(Pair(number, float(rho[number]), a, b, float(gap)))
    if sample_by is not None:
        pairs = [pairs[place] for place in sample_by.permutation(len(pairs))[:most_venues]]
    return sorted(pairs, key=lambda pair: pair.spearman)[:most_venues]


def most_opposed(
    first_scores: Floats,
    second_scores: Floats,
    texts_of: Callable[[list[int]], Sequence[str]],
    wanted: int,
) -> tuple[float | None, list[tuple[int, int]]]:
    """One venue's ρ, and the pairs that `choose_pairs` gives for it."""
    scored = np.flatnonzero(~np.isnan(first_scores) & ~np.isnan(second_scores))
    group = np.zeros(len(scored), np.int64)
    first, second = (average_ranks(group, one[scored]) for one in (first_scores, second_scores))
    rho = float(spearman(group, first, second, 1)[0])
    if np.isnan(rho):
        return None, []
    # Texts matter only to keep copies apart. Until one is read, it counts as unlike any other.
    wording = -np.arange(1, len(scored) + 1)
    for attempt in count():
        found = widest_pairs(VenueRanks(first, second, wording), wanted, {})
        unread = [place for a, b, _ in found for place in (a, b) if wording[place] < 0]
        if not unread:
            break
        places = unread if attempt < _TRIES_WITH_FEW_TEXTS else np.flatnonzero(wording < 0)
        wording[places] = list(map(wording_key, texts_of(scored[places].tolist())))
    return rho, [(int(scored[a]), int(scored[b])) for a, b, _ in found]


def _shortfall(settings: PairSettings, large: int, eligible: int, found: int) -> str:
    asked = settings.venues * settings.pairs_per_venue
    if found == asked:
        return ""
    reasons = [f"Found {found:,} of the {counted(asked, 'pair')} asked for."]
    if large < settings.venues:
        venues = f"Only {counted(large, 'venue')}" if large else "No venue"
        verb = "have" if large > 1 else "has"
        reasons.append(f"{venues} {verb} {settings.min_reviews} reviews or more.")
    chosen = min(eligible, settings.venues)
    if chosen < min(large, settings.venues):
        reasons.append(
            f"ρ is undefined in {counted(large - chosen, 'venue')}, where a scheme gives every "
            "review the same score."
        )
    if found < chosen * settings.pairs_per_venue:
        reasons.append("In some venues the schemes put too few reviews in opposite orders.")
    return " ".join(reasons)

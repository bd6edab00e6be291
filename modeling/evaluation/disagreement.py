"""The venues and review pairs on which two schemes disagree most (the paper's section 5.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from modeling.arrays import Floats, Ints, offsets_of
from modeling.errors import InputError
from modeling.evaluation.correlation import average_ranks, spearman
from modeling.phrasing import counted
from modeling.settings import PairSettings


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
) -> Selection:
    """Reviews come by venue, each venue's in the first scheme's rank order, which settles ties.

    Reviews are named by their place in these arrays. `texts_of` is asked once, and only about
    reviews of the chosen venues.
    """
    sizes = np.bincount(venue)
    scored = np.flatnonzero(~np.isnan(first_scores) & ~np.isnan(second_scores))
    group = venue[scored]
    first = average_ranks(group, first_scores[scored])
    second = average_ranks(group, second_scores[scored])
    rho = spearman(group, first, second, len(sizes)).round(12)

    large = sizes >= settings.min_reviews
    eligible = np.flatnonzero(large & ~np.isnan(rho))
    chosen = eligible[np.argsort(rho[eligible], kind="stable")][: settings.venues]

    wording = np.zeros(len(scored), np.int64)
    in_chosen = np.isin(group, chosen)
    wording[in_chosen] = _wording_numbers(texts_of(scored[in_chosen].tolist()))

    offsets = offsets_of(np.bincount(group, minlength=len(sizes)))
    pairs = []
    for number in chosen.tolist():
        members = slice(offsets[number], offsets[number + 1])
        found = _greedy_pairs(
            first[members], second[members], wording[members], settings.pairs_per_venue
        )
        reviews = scored[members].tolist()
        pairs += [Pair(number, float(rho[number]), reviews[a], reviews[b], g) for a, b, g in found]

    shortfall = _shortfall(settings, int(large.sum()), len(chosen), len(pairs))
    if not pairs:
        raise InputError(shortfall)
    return Selection(pairs, fmean({p.venue: p.spearman for p in pairs}.values()), shortfall)


def _wording_numbers(texts: Sequence[str]) -> list[int]:
    """Equal numbers for texts that differ only in case or spacing."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(" ".join(text.casefold().split()), len(numbers)) for text in texts]


def _greedy_pairs(
    first: Floats, second: Floats, wording: Ints, wanted: int
) -> list[tuple[int, int, float]]:
    # The two gaps of an oppositely ordered pair add up to lean[a] - lean[b].
    lean = second - first
    by_lean = np.argsort(-lean, kind="stable")
    free = np.ones(len(lean), bool)
    pairs: list[tuple[int, int, float]] = []
    while len(pairs) < wanted and free.any():
        best, lowest = (0, 0, 0.0), lean[free].min()
        for a in by_lean[free[by_lean]].tolist():
            if lean[a] - lowest <= best[2]:
                break  # no later review can do better
            opposed = free & (first > first[a]) & (second < second[a]) & (wording != wording[a])
            gaps = np.where(opposed, lean[a] - lean, 0.0)
            if gaps[b := int(gaps.argmax())] > best[2]:
                best = (a, b, float(gaps[b]))
        if not best[2]:
            break
        pairs.append(best)
        free[list(best[:2])] = False
    return pairs


def _shortfall(settings: PairSettings, large: int, chosen: int, found: int) -> str:
    asked = settings.venues * settings.pairs_per_venue
    if found == asked:
        return ""
    reasons = [f"Found {found:,} of the {counted(asked, 'pair')} asked for."]
    if large < settings.venues:
        venues = f"Only {counted(large, 'venue')}" if large else "No venue"
        verb = "have" if large > 1 else "has"
        reasons.append(f"{venues} {verb} {settings.min_reviews} reviews or more.")
    if chosen < min(large, settings.venues):
        reasons.append(
            f"ρ is undefined in {counted(large - chosen, 'venue')}, where a scheme gives every "
            "review the same score."
        )
    if found < chosen * settings.pairs_per_venue:
        reasons.append("In some venues the schemes put too few reviews in opposite orders.")
    return " ".join(reasons)

"""What learning found, as plain values that are stored as JSON."""

from dataclasses import dataclass

from modeling.common.phrasing import counted

FEWEST_VENUES = 5  # for an interval


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None  # 95%


@dataclass(frozen=True)
class Accuracy:
    """Shares of the votes in held-out venues that went to the review with the higher score."""

    original: Estimate
    learned: Estimate
    gain: Estimate


@dataclass(frozen=True)
class Report:
    verdict: str
    changed: bool  # false if the scheme ranks exactly as `surprise` did
    vote_count: int
    pair_count: int
    venue_count: int
    accuracy: Accuracy | None  # None if there was no venue to hold out
    favours: list[str]  # named traits, strongest first
    avoids: list[str]


def verdict_on(changed: bool, accuracy: Accuracy | None, venues: int) -> str:
    if not changed:
        return (
            "These votes show no clear preference that Surprise lacks, so the scheme ranks "
            "exactly as Surprise does. More votes may change that."
        )
    if accuracy is None or accuracy.gain.interval is None:
        return (
            f"The votes come from only {counted(venues, 'venue')}, too few to tell whether the "
            f"scheme is better elsewhere. That takes at least {FEWEST_VENUES}."
        )
    low, high = accuracy.gain.interval
    if low > 0:
        return "It predicts votes in held-out venues better than Surprise does."
    if high < 0:
        return "It predicts votes in held-out venues worse than Surprise does. Keep to Surprise."
    return "It differs from Surprise, but these votes do not show that it is better or worse."

"""How well preferences predict votes in venues that they were not fitted on."""

import numpy as np
from scipy.special import stdtrit

from modeling.common.arrays import Floats, Ints
from modeling.common.progress import Progress, ignore_progress
from modeling.schemes.learned.fitting import Choices, fit_preferences
from modeling.schemes.learned.report import FEWEST_VENUES, Accuracy, Estimate

_FOLDS = 10
# The spread between venues misses how the fits themselves vary. Set by benchmarks/learning.py.
_WIDER_FOR_FITS = 1.5


def held_out_leads(choices: Choices, on_progress: Progress = ignore_progress) -> Floats:
    """The first review's lead in each pair, by a whole new fit without that pair's venue."""
    venues, venue = np.unique(choices.venue, return_inverse=True)
    folds = min(_FOLDS, len(venues))
    leads = choices.base.copy()
    for fold in range(folds):
        on_progress("Testing on held-out venues", fold / folds)
        held = venue % folds == fold
        if preferences := fit_preferences(choices.where(~held)):
            leads[held] = preferences.appeal(choices.base[held], choices.traits[held])
    return leads


def accuracy_of(choices: Choices, leads: Floats | None) -> Accuracy:
    """`leads` is None for a scheme that ranks as the original does."""
    venue = np.unique(choices.venue, return_inverse=True)[1]

    def by_venue(values: Floats | Ints) -> Floats:
        return np.bincount(venue, values).astype(np.float64)

    votes = by_venue(choices.votes.sum(axis=1))
    a_pair = votes.sum() / len(venue)
    before = by_venue(votes_predicted(choices.base, choices.votes))
    original = share_over_venues(before, votes, (0, 1), a_pair)
    if leads is None:
        return Accuracy(original, original, Estimate(0, (0, 0)))
    after = by_venue(votes_predicted(leads, choices.votes))
    return Accuracy(
        original,
        learned=share_over_venues(after, votes, (0, 1), a_pair, _WIDER_FOR_FITS),
        gain=share_over_venues(after - before, votes, (-1, 1), a_pair, _WIDER_FOR_FITS),
    )


def votes_predicted(lead: Floats, votes: Ints) -> Floats:
    """Of each pair, the votes for the review that scores higher. A tie earns half of them all."""
    side = np.sign(lead)
    return (votes[:, 0] * (1 + side) + votes[:, 1] * (1 - side)) / 2


def share_over_venues(
    hits: Floats, votes: Floats, limits: tuple[float, float], a_pair: float, wider: float = 1
) -> Estimate:
    """With a 95% interval that takes venues, not votes, as independent."""
    share, venues = float(hits.sum() / votes.sum()), len(votes)
    if venues < FEWEST_VENUES:
        return Estimate(share, None)
    # A made-up pair at each extreme keeps a few unanimous venues from looking certain.
    hits, votes = np.append(hits, np.multiply(limits, a_pair)), np.append(votes, [a_pair] * 2)
    centre = hits.sum() / votes.sum()
    # Dividing by each venue's leverage keeps one large venue from hiding its own error.
    residuals = (hits - centre * votes) / np.sqrt(1 - votes / votes.sum())
    margin = wider * stdtrit(venues - 1, 0.975) * np.linalg.norm(residuals) / votes.sum()
    low, high = np.clip([min(centre - margin, share), max(centre + margin, share)], *limits)
    return Estimate(share, (float(low), float(high)))

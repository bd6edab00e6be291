"""Many people's opinions to one score for each item, with an interval."""

import numpy as np

from modeling.common.arrays import Floats, Ints

WORST, NEUTRAL, BEST = 1.0, 3.0, 5.0
# Every item starts with this many opinions at the venue's mean. People differ about one dish far
# more than dishes differ from each other, so it takes many to move.
PRIOR_OPINIONS = 16
# Every item's spread starts here, so that a few people who agree do not give a tight interval.
PRIOR_SPREAD = 1.0
_JUST_BELOW = 0.01


def one_each(item: Ints, person: Ints, value: Floats) -> tuple[Ints, Floats]:
    """The item and the mean value of each pair of item and person."""
    people = person.max(initial=0) + 1
    pairs, pair = np.unique(item * people + person, return_inverse=True)
    return pairs // people, np.bincount(pair, value) / np.bincount(pair)


def shrunk_means(item: Ints, value: Floats, item_count: int) -> tuple[Floats, Floats, Floats]:
    """Each item's posterior mean and 95% interval, under a normal model of unknown variance."""
    from scipy.special import stdtrit  # late: it is slow to load, and web processes never rank

    venue_mean = value.mean() if len(value) else NEUTRAL
    weight = np.bincount(item, minlength=item_count) + PRIOR_OPINIONS
    offset = value - venue_mean
    shift = np.bincount(item, offset, item_count) / weight
    squares = np.bincount(item, offset**2, item_count) - weight * shift**2
    variance = (squares + PRIOR_OPINIONS * PRIOR_SPREAD**2) / weight
    margin = stdtrit(weight, 0.975) * np.sqrt(variance / weight)
    score = (venue_mean + shift).clip(WORST, BEST)
    return score, (score - margin).clip(min=WORST), (score + margin).clip(max=BEST)


def without_lone_winners(score: Floats, opinions: Ints) -> Floats:
    """Shrinking alone would leave one warm remark above well-liked items near the venue's mean."""
    best_attested = score[opinions > 1].max(initial=WORST)
    if best_attested <= NEUTRAL:
        return score  # no well-liked item is being passed
    return np.where(opinions > 1, score, np.minimum(score, best_attested - _JUST_BELOW))

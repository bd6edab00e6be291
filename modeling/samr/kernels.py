"""The solver's inner loops. docs/researchers/method.md derives them.

Parameters are held as exponentials: a `base` is exp(background) and a `gain` is exp(deviation),
so the loops multiply and never call exp. A gain of exactly 1 is a deviation of zero.

Kernels that call each other share this file, because numba's cache notices edits only to the
file of the kernel that it loads.
"""

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.samr.compiling import kernel

_BALANCE_STEPS = 100


@kernel
def best_gain(observed: float, expected: float, penalty: float) -> float:
    """exp(x) for the x that maximises observed·x - expected·exp(x) - penalty·|x|."""
    if observed - penalty > expected:
        return (observed - penalty) / expected
    if observed + penalty < expected:
        return (observed + penalty) / expected
    return 1.0


@kernel
def fit_rows(
    first: int,
    last: int,
    counts: Floats,
    exposure: Floats,
    penalty: float,
    base: Floats,
    gain: Floats,
) -> None:
    """Set each row's base and gains together, at their joint optimum for a fixed exposure.

    At the optimum each cell's fitted count is base·exposure, clipped to within the penalty of its
    observed count, and the fitted counts add up to the observed ones. That sum rises piecewise
    linearly with the base, so Newton steps inside a shrinking bracket find it.
    """
    topics = counts.shape[1]
    for row in range(first, last):
        at = row if exposure.shape[0] > 1 else 0
        scale, low, high = base[row], 0.0, np.inf
        for _ in range(_BALANCE_STEPS):
            excess, slope = 0.0, 0.0
            for k in range(topics):
                gap = scale * exposure[at, k] - counts[row, k]
                excess += min(max(gap, -penalty), penalty)
                slope += exposure[at, k] if abs(gap) < penalty else 0.0
            if abs(excess) < 1e-9:
                break
            if excess > 0:
                high = scale
            else:
                low = scale
            newton = scale - excess / slope if slope > 0 else -1.0
            scale = newton if low < newton < high else min(2 * scale, (low + high) / 2)
        base[row] = scale
        for k in range(topics):
            gain[row, k] = best_gain(counts[row, k], scale * exposure[at, k], penalty)


@kernel
def weigh_words(
    first: int, last: int, base: Floats, gain: Floats, weight: Floats, peak: Floats
) -> None:
    """weight[w, k] = exp(φ0[w] + φT[k, w]), and its largest value for each word."""
    for word in range(first, last):
        largest = 0.0
        for k in range(gain.shape[1]):
            weight[word, k] = base[word] * gain[word, k]
            largest = max(largest, weight[word, k])
        peak[word] = largest


@kernel
def normalise_venues(
    first: int,
    last: int,
    weight: Floats,
    weight_totals: Floats,
    start: Ints,
    stop: Ints,
    words: Ints,
    gains: Floats,
    normaliser: Floats,
) -> None:
    """Z[v, k]: the topic's total weight, corrected for the venue's few deviations."""
    for venue in range(first, last):
        total = normaliser[venue]
        for k in range(len(total)):
            total[k] = weight_totals[k]
        for entry in range(start[venue], stop[venue]):
            word, extra = words[entry], gains[entry] - 1.0
            for k in range(len(total)):
                total[k] += extra * weight[word, k]


@kernel
def expose_words(
    rate: Floats, start: Ints, stop: Ints, words: Ints, gains: Floats, exposure: Floats
) -> None:
    """exposure[w, k] = Σ_v rate[v, k]·exp(φV[v, w]): expected counts for a weight of 1."""
    topics = rate.shape[1]
    total = np.zeros(topics)
    for venue in range(len(rate)):
        for k in range(topics):
            total[k] += rate[venue, k]
    for word in range(len(exposure)):
        for k in range(topics):
            exposure[word, k] = total[k]
    for venue in range(len(rate)):
        for entry in range(start[venue], stop[venue]):
            word, extra = words[entry], gains[entry] - 1.0
            for k in range(topics):
                exposure[word, k] += extra * rate[venue, k]


@kernel
def fit_venue_words(
    first: int,
    last: int,
    rate: Floats,
    weight: Floats,
    heavy_words: Ints,
    heavy_weight: Floats,
    heavy_counts: Ints,
    used_offsets: Ints,
    used_words: Ints,
    used_counts: Ints,
    penalty: float,
    start: Ints,
    stop: Ints,
    words: Ints,
    gains: Floats,
    counts: Floats,
) -> None:
    """Write each venue's non-zero word deviations, from start[venue] on.

    Only the first heavy_counts[venue] of heavy_words can be expected there more often than the
    penalty. Any other word can deviate only upwards, and only if it was used more often than that.
    """
    topics = rate.shape[1]
    observed = np.zeros(len(weight))
    expected = np.empty(len(heavy_words))
    for venue in range(first, last):
        heavy, entry = heavy_counts[venue], start[venue]
        for used in range(used_offsets[venue], used_offsets[venue + 1]):
            observed[used_words[used]] = used_counts[used]

        for place in range(heavy):
            expected[place] = 0.0
        for k in range(topics):
            share = rate[venue, k]
            if share > 0:
                for place in range(heavy):
                    expected[place] += share * heavy_weight[k, place]
        for place in range(heavy):
            word = heavy_words[place]
            gain = best_gain(observed[word], expected[place], penalty)
            if gain != 1.0:
                words[entry], gains[entry], counts[entry] = word, gain, observed[word]
                entry += 1
            observed[word] = 0.0

        for used in range(used_offsets[venue], used_offsets[venue + 1]):
            word = used_words[used]
            if observed[word] > penalty:
                mean = 0.0
                for k in range(topics):
                    mean += rate[venue, k] * weight[word, k]
                gain = best_gain(observed[word], mean, penalty)
                if gain != 1.0:
                    words[entry], gains[entry], counts[entry] = word, gain, observed[word]
                    entry += 1
            observed[word] = 0.0
        stop[venue] = entry


@kernel
def assign_topics(
    first: int,
    last: int,
    offsets: Ints,
    tokens: Ints,
    user: Ints,
    venue: Ints,
    user_odds: Floats,
    venue_odds: Floats,
    weight: Floats,
    inverse_normaliser: Floats,
    uniform: Floats,
    topic: Ints,
) -> None:
    """Draw each review's topic by eq. 2. With no random numbers, take the most probable one."""
    topics = weight.shape[1]
    odds = np.empty(topics)
    for review in range(first, last):
        u, v, scale = user[review], venue[review], 1.0
        for k in range(topics):
            odds[k] = user_odds[u, k] * venue_odds[v, k]
        # The venue's own word gain is the same for every topic, so it drops out.
        place, end = offsets[review], offsets[review + 1]
        while place + 4 <= end:
            # Four words a pass, then a rescale so that a long review cannot underflow.
            a, b, c, d = tokens[place], tokens[place + 1], tokens[place + 2], tokens[place + 3]
            total = 0.0
            for k in range(topics):
                inverse = inverse_normaliser[v, k] * inverse_normaliser[v, k]
                words = weight[a, k] * weight[b, k] * weight[c, k] * weight[d, k]
                odds[k] *= words * inverse * inverse * scale
                total += odds[k]
            place, scale = place + 4, 1 / total
        for rest in range(place, end):
            word = tokens[rest]
            for k in range(topics):
                odds[k] *= weight[word, k] * inverse_normaliser[v, k]

        chosen = 0
        if len(uniform) == 0:
            for k in range(topics):
                if odds[k] > odds[chosen]:
                    chosen = k
        else:
            total = 0.0
            for k in range(topics):
                total += odds[k]
                odds[k] = total
            for k in range(topics - 1):
                chosen += odds[k] <= total * uniform[review]
        topic[review] = chosen


@kernel
def count_reviews(row: Ints, topic: Ints, reviews: Floats) -> None:
    """Add up n(u, k) or m(k, v), as each review's row is its user's or its venue's."""
    for review in range(len(topic)):
        reviews[row[review], topic[review]] += 1


@kernel
def count_tokens(
    offsets: Ints, tokens: Ints, venue: Ints, topic: Ints, venue_tokens: Floats, word_tokens: Floats
) -> None:
    """Add up d(k, v, ·) and d(k, ·, w)."""
    for review in range(len(topic)):
        k = topic[review]
        venue_tokens[venue[review], k] += offsets[review + 1] - offsets[review]
        for place in range(offsets[review], offsets[review + 1]):
            word_tokens[tokens[place], k] += 1


@kernel
def deviation_terms(
    first: int,
    last: int,
    start: Ints,
    stop: Ints,
    counts: Floats,
    gains: Floats,
    penalty: float,
    terms: Floats,
) -> None:
    """Each row's Σ count·x - penalty·|x| over its deviations x."""
    for row in range(first, last):
        total = 0.0
        for entry in range(start[row], stop[row]):
            if gains[entry] != 1.0:
                deviation = np.log(gains[entry])
                total += counts[entry] * deviation - penalty * abs(deviation)
        terms[row] = total

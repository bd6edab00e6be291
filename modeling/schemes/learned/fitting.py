"""Fits preferences to votes by Bayesian logistic regression.

Each prior lets some traits move by some amount. The fits are averaged by how well each prior
predicts the votes (its marginal likelihood), so the shrinkage needs no votes set aside.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, log_ndtr, logsumexp, softmax

from modeling.common.arrays import Floats, Ints, row_blocks
from modeling.schemes.learned.preferences import NAMED_TRAITS, Judged, Preferences


@dataclass(frozen=True)
class Choices:
    """One row for each pair. `base` and `traits` are the first review's less the second's."""

    base: Floats
    traits: Floats
    votes: Ints  # for the first review, and for the second
    venue: Ints

    def where(self, kept: NDArray[np.bool_]) -> "Choices":
        return replace(self, **{name: getattr(self, name)[kept] for name in _ROWS})


_ROWS = [field.name for field in fields(Choices)]


def choices_of(judged: Judged, pairs: Ints, votes: Ints, venue: Ints) -> Choices:
    """`pairs` has two places in the corpus for each pair."""
    first, second = pairs.T
    base = judged.base(first) - judged.base(second)
    blocks = row_blocks(len(pairs))
    traits = np.concatenate([judged.traits(first[b]) - judged.traits(second[b]) for b in blocks])
    return Choices(base, traits, votes, venue)


def joined(parts: list[Choices]) -> Choices:
    rows = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ROWS}
    return Choices(**rows)


# Voters with no preferences follow `surprise` or flip coins. Either way it should stay,
# so that case enters the average with this slope, whatever the votes say.
_SLOPE_KEPT = 1.0
_LEAST_SLOPE = 0.05  # `surprise` still orders the reviews that preferences do not tell apart
# Standard deviations of the priors, in log-odds.
_SLOPE = 0.5
_ONE_TRAIT = 3.0
# For the named traits, and for the meaning.
_MANY_TRAITS = ((1.5, 0), (1.5, 0.5), (1.5, 1.5), (1, 3), (3, 4))
_MOST_STEPS = 50


class _Fit(NamedTuple):
    evidence: float  # the logarithm of the prior's share times its marginal likelihood
    slope: float
    weights: Floats


def fit_preferences(choices: Choices) -> Preferences | None:
    """None if the votes are likelier without preferences than with them."""
    votes, width = independent_votes(choices.votes), choices.traits.shape[1]
    without = logsumexp([fit.evidence for fit in _fits(choices, votes, np.zeros(width), 1)])
    fits = [fit for prior in _priors(choices) for fit in _fits(choices, votes, *prior)]
    if logsumexp([fit.evidence for fit in fits]) <= without:
        return None
    fits.append(_Fit(without, _SLOPE_KEPT, np.zeros(width)))
    evidence, slopes, weights = map(np.array, zip(*fits, strict=True))
    belief = softmax(evidence)
    return Preferences(max(float(belief @ slopes), _LEAST_SLOPE), (belief @ weights).tolist())


def _fits(choices: Choices, votes: Floats, deviations: Floats, share: float) -> Iterator[_Fit]:
    """One for voters who ignore `surprise`, and one for those who follow it to some degree."""
    free = np.flatnonzero(deviations)
    design = np.column_stack([choices.base, choices.traits[:, free]])
    design[:, 1:] *= deviations[free]
    for slope in (0, _SLOPE):
        design[:, 0] = choices.base * slope
        mode, curvature, evidence = regress(design, votes)
        if slope:
            # Only the positive half of the slope's prior is allowed.
            variance = np.linalg.solve(curvature, np.eye(len(mode))[0])[0]
            evidence += np.log(2) + log_ndtr(mode[0] / np.sqrt(variance))
        weights = np.zeros(len(deviations))
        weights[free] = mode[1:] * deviations[free]
        yield _Fit(evidence + np.log(share), max(mode[0] * slope, 0), weights)


def independent_votes(votes: Ints) -> Floats:
    """Votes on one pair count for less the more that they tend to agree (Kish's design effect)."""
    count = votes.sum(axis=1)
    couples = (count * (count - 1)).sum()
    agreement = (np.square(votes[:, 0] - votes[:, 1]) - count).sum() / max(couples, 1)
    return votes / (1 + (count - 1) * max(agreement, 0))[:, None]


def _priors(choices: Choices) -> Iterator[tuple[Floats, float]]:
    """Each prior's standard deviation for each trait, and its share of belief."""
    width, named = choices.traits.shape[1], len(NAMED_TRAITS)
    yield from ((row, 0.6 / named) for row in np.eye(named, width) * _ONE_TRAIT)
    for deviations in _MANY_TRAITS:
        yield (
            np.repeat(np.array(deviations, float), (named, width - named)),
            0.4 / len(_MANY_TRAITS),
        )


def regress(design: Floats, votes: Floats) -> tuple[Floats, Floats, float]:
    """Under a standard normal prior: the mode, the curvature there, and Laplace's log evidence."""

    def posterior(weights: Floats) -> float:
        odds = design @ weights
        likelihood = votes[:, 0] @ log_expit(odds) + votes[:, 1] @ log_expit(-odds)
        return float(likelihood - weights @ weights / 2)

    count, weights = votes.sum(axis=1), np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        chance = expit(design @ weights)
        gradient = design.T @ (votes[:, 0] - count * chance) - weights
        curvature = (design.T * (count * chance * (1 - chance))) @ design + np.eye(len(weights))
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-8:
            break
        reached = posterior(weights)
        while posterior(weights + step) < reached:  # Newton's step can overshoot
            step /= 2
        weights = weights + step
    return weights, curvature, posterior(weights) - np.linalg.slogdet(curvature)[1] / 2

"""Simulates studies, to measure the intervals' coverage and how early stopping behaves.

python -m benchmarks.verdicts [STUDIES] [SEED]

A vote is for the first scheme of its pair with probability expit(lead + pair + annotator), where
the last two are normal. `lead` is set so that the share over all pairs and people is as stated.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit, logit

from modeling.arrays import Ints
from modeling.stats.bradley_terry import bradley_terry
from modeling.stats.intervals import ALPHA, rates
from modeling.stats.stopping import BLOCK_PAIRS, log_gains, stake_weights
from modeling.stats.verdict import Verdict, verdict_of
from modeling.stats.votes import NONE, Design, Votes

PAIR_DEVIATION = 1.3


@dataclass(frozen=True)
class Plan:
    name: str
    annotators: int
    pairs: int
    votes_per_pair: int
    pace_deviation: float = 0  # of the logarithms of the annotators' speeds
    annotator_deviation: float = 0.25
    share: float = 0.5  # the first scheme's, against each of the others, which are equal
    schemes: int = 2
    tied_at_top: int = 1


PANEL = Plan("6 on every pair, 90 pairs", 6, 90, 6)
CROWD = Plan("30, one vote a pair, 540 pairs", 30, 540, 1)
THREE = (
    Plan("6 on every pair, 270 pairs", 6, 270, 6, schemes=3),
    Plan("30, one vote a pair, 1,620 pairs", 30, 1620, 1, schemes=3),
)
TWO = [replace(plan, annotator_deviation=sd) for sd in (0.25, 0.5) for plan in (PANEL, CROWD)]
UNEVEN = replace(PANEL, name=f"{PANEL.name}, uneven pace", pace_deviation=0.3)
LONGER = (
    Plan("6 on every pair, 500 pairs", 6, 500, 6),
    Plan("30, one vote a pair, 3,000 pairs", 30, 3000, 1),
    *THREE,
    *(replace(plan, name=f"{plan.name}, two best", share=0.7, tied_at_top=2) for plan in THREE),
)


@cache
def lead_for(share: float, annotator_deviation: float) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    spread = nodes * np.hypot(PAIR_DEVIATION, annotator_deviation)
    return brentq(lambda lead: np.average(expit(lead + spread), weights=weights) - share, -9, 9)


def served(plan: Plan, random: Generator) -> tuple[Ints, Ints]:
    """Annotators and pairs in the order of voting. Each vote takes an exponential time."""
    paces = random.lognormal(0, plan.pace_deviation, (plan.annotators, 1))
    times = (random.exponential(size=(plan.annotators, plan.pairs)) / paces).cumsum(axis=1)
    annotator, step = np.divmod(np.argsort(times, axis=None), plan.pairs)
    if plan.votes_per_pair == 1:
        return annotator[: plan.pairs], np.arange(plan.pairs)
    blocks = np.arange(plan.pairs) // BLOCK_PAIRS
    orders = np.argsort(blocks + random.random(times.shape), axis=1)
    return annotator, orders[annotator, step]


def simulated(plan: Plan, random: Generator) -> Votes:
    annotator, pair = served(plan, random)
    matchups = np.array(list(combinations(range(plan.schemes), 2)))
    first, second = matchups[random.permutation(plan.pairs) % len(matchups)][pair].T
    strength = (np.arange(plan.schemes) < plan.tied_at_top) * lead_for(
        plan.share, plan.annotator_deviation
    )
    # A taste for each scheme, whose differences have the stated deviation.
    taste = random.normal(0, plan.annotator_deviation / 2**0.5, (plan.annotators, plan.schemes))
    taste += strength
    odds = taste[annotator, first] - taste[annotator, second]
    odds += random.normal(0, PAIR_DEVIATION, plan.pairs)[pair]
    unknown = np.full(len(pair), NONE)
    return Votes(
        list("abcdefgh"[: plan.schemes]),
        list(map(str, range(plan.annotators))),
        [],
        [],
        annotator=annotator,
        pair=pair,
        choice=np.where(random.random(len(pair)) < expit(odds), first, second),
        left=first,
        right=second,
        longer=unknown,
        venue=unknown,
        category=unknown,
        excluded=np.zeros(len(pair), bool),
    )


def covered(plan: Plan, random: Generator) -> bool:
    votes = simulated(plan, random)
    if plan.schemes == 2:
        truth, interval = plan.share, rates(votes.choice == 0, votes).intervals()[0]
    else:
        truth = np.exp(logit(plan.share) * (1 - 1 / plan.schemes))
        interval = next(one.interval for one in bradley_terry(votes) if one.scheme == "a")
    return bool(interval and interval[0] <= truth <= interval[1])


def promising_moments(plan: Plan, votes: Votes) -> Iterator[int]:
    """The votes served at each completion of a pair that could bring a verdict.

    This only saves time: no verdict is settled unless a scheme's bets against all others have won.
    """
    last = np.zeros(plan.pairs, np.int64)
    last[votes.pair] = np.arange(len(votes.pair))
    order = np.argsort(last)
    share = (np.bincount(votes.pair, votes.choice == votes.left) / plan.votes_per_pair)[order]
    left, right = votes.left[last[order]], votes.right[last[order]]
    weights = stake_weights(plan.votes_per_pair)
    rivals_beaten = np.zeros((plan.schemes, plan.pairs))
    for one, other in combinations(range(plan.schemes), 2):
        shares = np.where((left == one) & (right == other), share, 0.5)
        for scheme, own in ((one, shares), (other, 1 - shares)):
            wealth = weights @ np.exp(log_gains(own, 0.5).cumsum(axis=1).clip(max=50))
            rivals_beaten[scheme] += wealth >= 0.99 * plan.schemes / ALPHA
    yield from last[order][(rivals_beaten == plan.schemes - 1).any(axis=0)] + 1


def stopped(plan: Plan, random: Generator) -> tuple[float, Verdict | None]:
    """The votes served until the verdict, with those on incomplete pairs."""
    votes = simulated(plan, random)
    design = Design(stop_early=True, complete_at=plan.votes_per_pair)
    for count in promising_moments(plan, votes):
        verdict = verdict_of(votes.where(np.arange(len(votes.pair)) < count), design)
        if verdict.settled:
            return count, verdict
    return np.inf, None


def ever_settled_for_one_look(plan: Plan, random: Generator) -> bool:
    """What watching a study without early stopping does, with a look every 10 votes."""
    votes = simulated(plan, random)
    looks = (np.arange(len(votes.pair)) < count for count in range(10, len(votes.pair) + 1, 10))
    intervals = (rates(s.choice == 0, s).intervals()[0] for s in map(votes.where, looks))
    return any(one and not one[0] <= 0.5 <= one[1] for one in intervals)


def stopping_figures(plan: Plan, studies: int, random: Generator) -> str:
    equal = [stopped(plan, random)[1] for _ in range(studies)]
    counts, verdicts = zip(
        *(stopped(replace(plan, share=0.7, tied_at_top=1), random) for _ in range(studies // 2)),
        strict=True,
    )
    right = np.mean([bool(verdict and verdict.leader == "a") for verdict in verdicts])
    return (
        f"false verdicts {np.mean([verdict is not None for verdict in equal]):5.1%}; "
        f"at 70%: median {np.median(counts):4.0f} votes, right verdict in {right:6.1%}"
    )


def show(plan: Plan, figures: str) -> None:
    setting = f"{plan.schemes} schemes, annotator sd {plan.annotator_deviation}"
    print(f"{plan.name:44}{setting:32}{figures}", flush=True)


def coverage(studies: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    print(f"Coverage of the 95% interval in {studies:,} studies (3 schemes: of Bradley-Terry)")
    for plan in (*TWO, *THREE):
        at = {share: replace(plan, share=share) for share in (0.5, 0.7)}
        found = {s: np.mean([covered(p, random) for _ in range(studies)]) for s, p in at.items()}
        show(plan, "; ".join(f"at {share:.0%}: {rate:.1%}" for share, rate in found.items()))


def early_stopping(plans: Sequence[Plan], studies: int, seed: int) -> None:
    print(f"\nEarly stopping, in {studies:,} studies of equal schemes and {studies // 2:,} at 70%")
    for plan in plans:
        show(plan, stopping_figures(plan, studies, np.random.default_rng(seed)))


def peeking(studies: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    print(f"\nWithout early stopping, looking every 10 votes, in {studies:,} studies")
    for plan in (PANEL, CROWD):
        wrong = np.mean([ever_settled_for_one_look(plan, random) for _ in range(studies)])
        show(plan, f"false verdicts {wrong:.1%}")


def main(studies: int = 2000, seed: int = 0) -> None:
    coverage(studies, seed)
    early_stopping([*TWO, UNEVEN], studies, seed)
    early_stopping(LONGER, studies // 4, seed)
    peeking(studies // 4, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

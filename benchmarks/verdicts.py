"""Simulates studies, to measure how often verdicts are false and how soon true ones come.

python -m benchmarks.verdicts [STUDIES] [SEED]

A vote is for the first scheme of its pair with probability expit(lead + pair + annotator), where
the last two are normal. `lead` is set so that the share over all pairs and people is as stated.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, permutations
from string import ascii_lowercase

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit, logit

from modeling.common.arrays import Floats, Ints
from modeling.common.settings import ALPHA
from modeling.stats.bradley_terry import bradley_terry
from modeling.stats.intervals import rates
from modeling.stats.leads import EARLY_PART, among_people
from modeling.stats.stopping import BLOCK_PAIRS, depth_weights, log_gains, stake_weights
from modeling.stats.verdict import PEOPLE, THESE, Verdict, verdict_of
from modeling.stats.votes import ADAPTIVE, NONE, Design, Votes

_MOST_LOOKS = 40


@dataclass(frozen=True)
class Plan:
    name: str
    annotators: int
    pairs: int
    votes_per_pair: int
    expected: int | None = None  # annotators in the plan, where more than that come
    stop_early: bool = False
    in_turn: bool = False  # each annotator starts when the last has finished
    pair_deviation: float = 1.3
    annotator_deviation: float = 0.25
    share: float = 0.5  # the first scheme's, against each of the others, which are equal
    schemes: int = 2
    tied_at_top: int = 1
    adaptive: bool = False

    @property
    def design(self) -> Design:
        each = self.expected or self.votes_per_pair
        sampling = ADAPTIVE if self.adaptive else None
        return Design(sampling, self.stop_early, each, each * self.pairs, self.pairs)


PANEL = Plan("6 on each of 90 pairs", 6, 90, 6)
CROWD = Plan("30, one vote on each of 540 pairs", 30, 540, 1)
THREE = (
    Plan("6 on each of 270 pairs, 3 schemes", 6, 270, 6, schemes=3),
    Plan("30, one vote on each of 1,620 pairs, 3 schemes", 30, 1620, 1, schemes=3),
)
DESIGNS = (
    Plan("2 on each of 90 pairs", 2, 90, 2),
    Plan("3 on each of 90 pairs", 3, 90, 3),
    PANEL,
    replace(PANEL, name=f"{PANEL.name}, in turn", in_turn=True),
    Plan("18 in turn on each of 90 pairs, 6 planned", 18, 90, 18, expected=6, in_turn=True),
    Plan("6 on each of 500 pairs", 6, 500, 6),
    CROWD,
    replace(CROWD, name=f"{CROWD.name}, in turn", in_turn=True),
    replace(THREE[0], name=f"{THREE[0].name}, two best", share=0.7, tied_at_top=2),
)


@cache
def lead_for(share: float, deviation: float) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return brentq(
        lambda x: np.average(expit(x + nodes * deviation), weights=weights) - share, -9, 9
    )


def served(plan: Plan, random: Generator) -> tuple[Ints, Ints]:
    """Annotators and pairs in the order of voting. Each vote takes an exponential time."""
    times = random.exponential(size=(plan.annotators, plan.pairs)).cumsum(axis=1)
    order = np.arange(times.size) if plan.in_turn else np.argsort(times, axis=None)
    annotator, step = np.divmod(order, plan.pairs)
    if plan.votes_per_pair == 1:
        step_size = plan.annotators if plan.in_turn else 1
        return annotator[::step_size][: plan.pairs], np.arange(plan.pairs)
    blocks = np.arange(plan.pairs) // BLOCK_PAIRS * plan.stop_early
    orders = np.argsort(blocks + random.random(times.shape), axis=1)
    return annotator, orders[annotator, step]


def population(plan: Plan, random: Generator) -> tuple[Ints, Floats]:
    """The two schemes of each pair, and the chance that each annotator picks the first."""
    matchups = np.array(list(combinations(range(plan.schemes), 2)))
    offered = matchups[random.permutation(plan.pairs) % len(matchups)]
    lead = lead_for(plan.share, np.hypot(plan.pair_deviation, plan.annotator_deviation))
    # A taste for each scheme, whose differences have the stated deviation.
    taste = random.normal(0, plan.annotator_deviation / 2**0.5, (plan.annotators, plan.schemes))
    taste += (np.arange(plan.schemes) < plan.tied_at_top) * lead
    odds = taste[:, offered[:, 0]] - taste[:, offered[:, 1]]
    return offered, expit(odds + random.normal(0, plan.pair_deviation, plan.pairs))


def votes_from(plan: Plan, annotator: Ints, pair: Ints, choice: Ints, offered: Ints) -> Votes:
    unknown = np.full(len(pair), NONE)
    return Votes(
        list(ascii_lowercase[: plan.schemes]),
        list(map(str, range(plan.annotators))),
        [],
        [],
        annotator=annotator,
        pair=pair,
        choice=choice,
        left=offered[pair, 0],
        right=offered[pair, 1],
        longer=unknown,
        venue=unknown,
        category=unknown,
        excluded=np.zeros(len(pair), bool),
        serial=np.arange(len(pair)),
    )


def simulated(plan: Plan, random: Generator) -> Votes:
    annotator, pair = served(plan, random)
    offered, chance = population(plan, random)
    choice = np.where(random.random(len(pair)) < chance[annotator, pair], *offered[pair].T)
    return votes_from(plan, annotator, pair, choice, offered)


def covered(plan: Plan, random: Generator) -> bool:
    votes = simulated(plan, random)
    if plan.schemes == 2:
        truth, interval = plan.share, rates(votes.choice == 0, votes).intervals()[0]
    else:
        truth = np.exp(logit(plan.share) * (1 - 1 / plan.schemes))
        interval = next(one.interval for one in bradley_terry(votes) if one.scheme == "a")
    return bool(interval and interval[0] <= truth <= interval[1])


def holds(verdict: Verdict, claim: str | None) -> bool:
    """Whether this claim is settled or, without one, the verdict."""
    found = getattr(verdict, claim) if claim else verdict
    return bool(found and found.settled)


def promising_moments(plan: Plan, votes: Votes) -> Ints:
    """The counts of votes at which a scheme's bets against all others have won.

    This only saves time: apart from the planned look, no other moment can bring a verdict.
    """
    order = np.argsort(votes.pair, kind="stable")
    cast = np.argsort(order)
    lead = ((votes.choice == votes.left) - 0.5)[order].reshape(plan.pairs, -1)
    counts, complete_at = np.arange(1, lead.shape[1] + 1), plan.design.complete_at

    def wealth(leads: Floats, sign: Ints, depth: int) -> Floats:
        """`leads` has each pair's share less one half, after each of its votes."""
        before = np.pad(leads, ((0, 0), (1, 0)))[:, :-1]
        now, then = (log_gains(0.5 + sign * one.ravel()[cast], 0.5) for one in (leads, before))
        return stake_weights(depth) @ np.exp((now - then).cumsum(axis=1).clip(max=50))

    goal = 0.99 * plan.schemes / ALPHA / (1 if plan.stop_early else EARLY_PART)
    rivals_beaten = np.zeros((plan.schemes, len(order)))
    for one, other in permutations(range(plan.schemes), 2):
        sign = (votes.matchup == min(one, other) * plan.schemes + max(one, other)) * np.sign(
            other - one
        )
        won = wealth(lead.cumsum(axis=1) / counts, sign, complete_at) >= goal
        if won.any():
            as_cast = sum(
                weight * wealth((lead * (counts <= depth)).cumsum(axis=1) / depth, sign, depth)
                for depth, weight in depth_weights(plan.design).items()
            )
            rivals_beaten[one] += won & (as_cast >= goal)
    return np.flatnonzero((rivals_beaten == plan.schemes - 1).any(axis=0)) + 1


def _could_hold_for_people(votes: Votes, plan: Plan) -> bool:
    """This only saves time: the claim's own bound is wider still."""
    if plan.schemes > 2:
        return True
    low, high = among_people(rates(votes.choice == 0, votes), ALPHA / 2).interval
    return not low <= 0.5 <= high


def watched(plan: Plan, votes: Votes, claim: str | None = None) -> tuple[float, Verdict | None]:
    """An admin looks after every vote, and closes as soon as the claim is settled."""
    moments = promising_moments(plan, votes)
    # Once the bets have won for good, the looks thin out: neighbouring ones hardly differ.
    places = np.geomspace(1, max(len(moments), 1), _MOST_LOOKS).astype(int) - 1
    ends = [plan.design.planned_votes or 0, len(votes.pair)]
    for count in np.union1d(moments[places] if len(moments) else ends, ends):
        so_far = votes.earliest(count)
        if claim == PEOPLE and not _could_hold_for_people(so_far, plan):
            continue
        verdict = verdict_of(so_far, plan.design)
        if holds(verdict, claim):
            return count, verdict
    return np.inf, None


def exclusions_to_try(votes: Votes) -> Iterator[Votes]:
    """For each scheme: without the person who likes it least, then the two, and so on."""
    liking = np.bincount(votes.annotator, votes.choice == 0) / np.bincount(votes.annotator)
    for order in (np.argsort(liking), np.argsort(-liking)):
        for count in np.unique(np.linspace(1, len(order) - 1, 5).astype(int)):
            yield replace(votes, excluded=np.isin(votes.annotator, order[:count]))


def false_claims(plan: Plan, claim: str, studies: int, random: Generator) -> float:
    found = [watched(plan, simulated(plan, random), claim)[1] is not None for _ in range(studies)]
    return float(np.mean(found))


def false_at_one_look(plan: Plan, claim: str, studies: int, random: Generator) -> float:
    """In a file that does not say how it was collected."""
    verdicts = (verdict_of(simulated(plan, random), Design()) for _ in range(studies))
    return float(np.mean([holds(verdict, claim) for verdict in verdicts]))


def false_with_exclusions(plan: Plan, studies: int, random: Generator) -> float:
    """The admin watches and, if that brings no verdict, excludes people to get one."""

    def succeeds(votes: Votes) -> bool:
        tried = (verdict_of(one, plan.design).settled for one in exclusions_to_try(votes))
        return watched(plan, votes)[1] is not None or any(tried)

    return float(np.mean([succeeds(simulated(plan, random)) for _ in range(studies)]))


def alike(plan: Plan, pair_deviation: float = 1.3) -> Plan:
    """Nobody has a taste, so no scheme wins among any of the annotators."""
    return replace(plan, annotator_deviation=0, pair_deviation=pair_deviation)


def show(name: str, figures: list[float]) -> None:
    print(f"{name:58}", *(f"{figure:7.1%}" for figure in figures), flush=True)


def error_rates(studies: int, random: Generator) -> None:
    print("False claims: these annotators, at pair deviations of 0 and 1.3; people like them, at")
    print("annotator deviations of 0.25 and 1")
    for title, measure, stop_early in (
        ("Watched", false_claims, False),
        ("Stopping early", false_claims, True),
        ("One look at a file", false_at_one_look, False),
    ):
        print(f"\n{title}")
        for one in DESIGNS:
            if one.in_turn and measure is false_at_one_look:
                continue
            plan = replace(one, stop_early=stop_early)
            nulls = [(alike(plan, sd), THESE) for sd in (0, 1.3)]
            nulls += [(replace(plan, annotator_deviation=sd), PEOPLE) for sd in (0.25, 1)]
            show(plan.name, [measure(*null, studies, random) for null in nulls])


def exclusions(studies: int, random: Generator) -> None:
    print("\nFalse verdicts for an admin who also excludes people: watched, and stopping early")
    for plan in (PANEL, CROWD):
        plans = (replace(alike(plan), stop_early=stop) for stop in (False, True))
        show(plan.name, [false_with_exclusions(one, studies, random) for one in plans])


def speed(studies: int, random: Generator) -> None:
    print("\nMedian votes to a verdict, and how often it is the right one")
    for plan in (PANEL, CROWD, *THREE):
        for share, stop_early in ((0.7, True), (0.7, False), (0.6, False)):
            one = replace(plan, share=share, stop_early=stop_early)
            found = [watched(one, simulated(one, random)) for _ in range(studies)]
            median = np.median([count for count, _ in found])
            right = np.mean([bool(verdict and verdict.leader == "a") for _, verdict in found])
            how = "stopping early" if stop_early else "watched"
            print(f"{plan.name:50}{share:.0%}, {how:16}{median:6.0f}{right:8.1%}", flush=True)


def coverage(studies: int, random: Generator) -> None:
    print("\nCoverage of the tables' intervals at 50% and 70% (3 schemes: of Bradley-Terry)")
    for plan in (PANEL, CROWD, *THREE):
        plans = (replace(plan, share=share) for share in (0.5, 0.7))
        show(plan.name, [np.mean([covered(p, random) for _ in range(studies)]) for p in plans])


def main(studies: int = 1000, seed: int = 0) -> None:
    for part, count in ((error_rates, 1), (exclusions, 1), (speed, 4), (coverage, 1)):
        part(studies // count, np.random.default_rng(seed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Simulates adaptive studies of eight schemes: their votes, false verdicts and intervals.

python -m benchmarks.adaptive [STUDIES] [SEED]

Votes have the pair and annotator effects of `benchmarks.verdicts`. The sampler, the looks and the
verdict are the product's own. Every annotator has a pair on screen while the others vote.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

import numpy as np
from numpy.random import Generator
from scipy.special import logit

from benchmarks.verdicts import Plan, population, simulated, votes_from
from modeling.stats.adaptive import Focus, focus_of, votes_between_looks
from modeling.stats.summary import summarise
from modeling.stats.verdict import ends_voting
from modeling.stats.votes import Votes

_EIGHT = {"schemes": 8, "share": 0.7, "stop_early": True}
PANEL = Plan("6 annotators, 90 pairs a match-up", 6, 28 * 90, 6, **_EIGHT)
SINGLE = Plan("6, one vote on each of 400 pairs a match-up", 6, 28 * 400, 1, **_EIGHT)
CROWD = replace(SINGLE, name="30, one vote on each of 400 pairs a match-up", annotators=30)
_PATIENCE = 2500  # votes, after which a study with no best scheme is given up


class Pool:
    """Serves pairs as `annotation.services.studies.voting` does, until the leader's run out."""

    def __init__(self, plan: Plan, offered: np.ndarray, random: Generator) -> None:
        self.plan, self.random = plan, Random(int(random.integers(2**32)))
        self.takers: list[set[int]] = [set() for _ in offered]
        self.pairs = defaultdict(list)
        for pair, two in enumerate(offered.tolist()):
            self.pairs[frozenset(two)].append(pair)

    def _free(self, person: int, one: int, others: Iterable[int]) -> list[int]:
        pairs = (pair for other in others for pair in self.pairs[frozenset((one, other))])
        takers, limit = self.takers, self.plan.votes_per_pair
        return [p for p in pairs if len(takers[p]) < limit and person not in takers[p]]

    def take(self, person: int, focus: Focus) -> int | None:
        one, other, second_vote = focus.draw(self.plan.schemes, self.random)
        free = self._free(person, one, [other]) or self._free(person, focus.leader, focus.rivals)
        if not free:
            return None
        again = [pair for pair in free if second_vote and len(self.takers[pair]) == 1]
        pair = min(again or free, key=lambda pair: len(self.takers[pair]))
        self.takers[pair].add(person)
        return pair


def adaptive_study(plan: Plan, random: Generator, most: int = 10**6) -> tuple[Votes, bool]:
    """The votes, and whether they stopped the study."""
    plan = replace(plan, adaptive=True)
    offered, chance = population(plan, random)
    pool, cast = Pool(plan, offered, random), list[tuple[int, int, int]]()
    on_screen: dict[int, int] = {}
    present = list(range(plan.annotators))
    while True:
        votes = votes_from(plan, *np.array(cast, np.int64).reshape(-1, 3).T, offered)
        focus = focus_of(votes, plan.design, plan.annotators)
        stopped = focus.decided and ends_voting(votes, plan.design, plan.annotators)
        if stopped or not present or len(cast) >= most:
            return votes, stopped
        next_look = len(cast) + votes_between_looks(len(cast))
        while present and len(cast) < next_look:
            person = present[0] if plan.in_turn else pool.random.choice(present)
            if (pair := on_screen.pop(person, None)) is not None:
                cast.append(
                    (person, pair, offered[pair, int(random.random() > chance[person, pair])])
                )
            if (pair := pool.take(person, focus)) is None:
                present.remove(person)
            else:
                on_screen[person] = pair


def even_votes(plan: Plan, random: Generator) -> float:
    """How many stop a study that serves every match-up alike."""
    votes, count = simulated(plan, random), 25 * plan.schemes * (plan.schemes - 1) // 2
    while count < len(votes.pair):
        if ends_voting(votes.earliest(count), plan.design, plan.annotators):
            return count
        count += votes_between_looks(count)
    return np.inf


def winner_of(plan: Plan, votes: Votes, stopped: bool) -> str | None:
    return summarise(votes, replace(plan, adaptive=True).design).verdict.leader if stopped else None


def coverage(plan: Plan, votes: Votes) -> tuple[float, float]:
    """The shares of the head-to-head and the Bradley-Terry intervals that hold the truth."""
    summary = summarise(votes, replace(plan, adaptive=True).design)
    logs = np.where(np.arange(plan.schemes) < plan.tied_at_top, logit(plan.share), 0)
    score = dict(zip(votes.schemes, np.exp(logs - logs.mean()), strict=True))
    held = [
        m.interval[0] <= score[m.scheme] / (score[m.scheme] + score[m.rival]) <= m.interval[1]
        for m in summary.head_to_head
        if m.wins + m.losses >= 10  # the intervals of the others cover nearly anything
    ]
    scored = [one for one in summary.bradley_terry or [] if one.interval]
    inside = [one.interval[0] <= score[one.scheme] <= one.interval[1] for one in scored]
    return float(np.mean(held)), float(np.mean(inside))


def speed(studies: int, random: Generator) -> None:
    print("One scheme wins 70% against seven equals. Median votes, adaptive and even; right and")
    print("wrong verdicts; coverage of the head-to-head and Bradley-Terry intervals")
    for plan in (PANEL, SINGLE, CROWD):
        found = [adaptive_study(plan, random) for _ in range(studies)]
        adaptive = np.median([len(votes.pair) if stopped else np.inf for votes, stopped in found])
        even = np.median([even_votes(plan, random) for _ in range(studies)])
        winners = [winner_of(plan, *one) for one in found]
        right, wrong = winners.count("a"), studies - winners.count("a") - winners.count(None)
        covered = np.mean([coverage(plan, votes) for votes, _ in found], axis=0)
        shares = adaptive / even, right / studies, wrong / studies, *covered
        print(
            f"{plan.name:46}{adaptive:6.0f}{even:6.0f}", *(f"{s:7.1%}" for s in shares), flush=True
        )


def error_rates(studies: int, random: Generator) -> None:
    print(f"\nFalse verdicts within {_PATIENCE:,} votes: all equal; two best; two best of three")
    for plan in (PANEL, CROWD):
        three = replace(plan, schemes=3, pairs=plan.pairs // 28 * 3, tied_at_top=2)
        nulls = replace(plan, share=0.5), replace(plan, tied_at_top=2), three
        rates = (
            np.mean([adaptive_study(null, random, _PATIENCE)[1] for _ in range(studies)])
            for null in nulls
        )
        print(f"{plan.name:46}", *(f"{rate:7.1%}" for rate in rates), flush=True)


def main(studies: int = 100, seed: int = 0) -> None:
    for part in (speed, error_rates):
        part(studies, np.random.default_rng(seed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Who leads, and whether that is settled: the leader must beat every rival head to head."""

from dataclasses import dataclass
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from modeling.stats.intervals import ALPHA, Interval, rates
from modeling.stats.stopping import Bets, completed
from modeling.stats.votes import NONE, Design, Votes, distinct

FEW_ANNOTATORS = 10
_MOST_MORE_VOTES = 100_000
# The bets are valid among the annotators at hand. The check on top of them, that the lead is not
# one annotator's taste, would never pass for two or three people with Student's t in full.
_LEAST_FREEDOM = 5
# From here on that check tightens: the longer a study runs, the fainter a taste the bets pick up.
_EARLY_PAIRS = 30
_VOICES_TO_STOP = 2.5  # effective annotators: three with about equal parts


@dataclass(frozen=True)
class Verdict:
    sequential: bool  # valid under constant looking; otherwise for one look, at the end
    settled: bool
    pairs: int  # that it rests on: with early stopping, the completed ones
    annotators: int
    leader: str | None = None  # None without a decided vote, or while the front is level
    rival: str | None = None  # the one over which the lead is least sure
    share: float | None = None  # the leader's, against the rival. None if they never met
    interval: Interval | None = None
    more_votes: int | None = None  # if the lead holds. None if there is no telling
    annotators_differ: bool = False  # so much that more people would help more than more pairs


class _Lead(NamedTuple):
    interval: Interval
    growth: float  # how many times as many votes would settle it
    share: float
    annotators_differ: bool


def verdict_of(votes: Votes, design: Design, favourite: str | None = None) -> Verdict:
    """`favourite` is called the leader where no scheme is ahead of every other."""
    kept = votes.where(~votes.excluded)
    counted = completed(votes, design) if design.stop_early else kept
    known = counted.decided.where(counted.decided.matchup != NONE)
    pairs, people = distinct(known.pair), distinct(known.annotator)
    if not pairs:
        return Verdict(design.stop_early, False, 0, 0)

    # A file of unanimous votes may name only the scheme that got them.
    names: list[str | None] = [*votes.schemes, None][: max(len(votes.schemes), 2)]
    leader = _leader(known, names, favourite, by_pair=design.stop_early)
    first, second = known.offered
    # Any of the schemes could wrongly be named the best, so each gets an equal part of the risk.
    tail = ALPHA / len(names)
    leads, unmet = {}, []
    for rival in sorted(set(range(len(names))) - {leader}, key=lambda one: names[one] or ""):
        met = known.where((first == min(leader, rival)) & (second == max(leader, rival)))
        if len(met.pair):
            leads[rival] = _lead(met, leader, tail, design)
        else:
            unmet.append(rival)
    if unmet:
        return Verdict(design.stop_early, False, pairs, people, names[leader], names[unmet[0]])

    rival = min(leads, key=lambda one: (leads[one].share > 0.5, leads[one].interval[0]))
    lead = leads[rival]
    settled = lead.interval[0] > 0.5
    growth = max(one.growth for one in leads.values())
    more = (growth - 1) * len(counted.pair)
    # Votes on incomplete pairs are a start, but the rest of one pair is always still to come.
    more = max(more - (len(kept.pair) - len(counted.pair)), 1)
    level = len(names) == 2 and np.isclose(lead.share, 0.5, rtol=0)
    return Verdict(
        design.stop_early,
        settled,
        pairs,
        people,
        leader=None if level else names[leader],
        rival=None if level else names[rival],
        share=lead.share,
        interval=lead.interval,
        more_votes=0 if settled else _roughly(more) if more <= _MOST_MORE_VOTES else None,
        annotators_differ=lead.annotators_differ,
    )


def enough_voices(votes: Votes, expected: int) -> bool:
    """Whether to end voting. The first to arrive may cast most votes, and must not decide alone."""
    counts = np.bincount(votes.annotator[~votes.excluded])
    return bool(counts.sum() ** 2 >= min(expected / 2, _VOICES_TO_STOP) * (counts**2).sum())


def _leader(votes: Votes, names: list[str | None], favourite: str | None, *, by_pair: bool) -> int:
    """The scheme whose worst head-to-head record is best, with every vote or pair weighing 1."""
    count = len(names)
    loser = sum(votes.offered) - votes.choice
    weights = 1 / np.bincount(votes.pair)[votes.pair] if by_pair else None
    wins = np.bincount(votes.choice * count + loser, weights, count**2).reshape(count, count)
    wins = wins.round(9)  # so that a tie is one in any order of the votes
    met = wins + wins.T
    shares = np.divide(wins, met, out=np.full(met.shape, 0.5), where=met > 0)
    np.fill_diagonal(shares, 1)
    worst = shares.min(axis=1)
    if favourite and worst.max() <= 0.5:
        return names.index(favourite)
    return min(range(count), key=lambda one: (-worst[one], -wins[one].sum(), names[one] or ""))


def _lead(votes: Votes, leader: int, tail: float, design: Design) -> _Lead:
    won = votes.choice == leader
    found = rates(won, votes)
    freedom, risk = 1, tail
    if design.stop_early:
        freedom, risk = _LEAST_FREEDOM, tail / max(found.spread.pairs[0] / _EARLY_PAIRS, 1)
    share, growth = float(found.share[0]), found.growth_needed(risk, freedom)
    low, high = found.intervals(risk, freedom)[0] or (0, 1)
    spread = found.spread
    differ = bool(spread.variance[0] > 2 * max(spread.by_pair[0], spread.independent[0]))
    if not design.stop_early:
        return _Lead((low, high), growth, share, differ)
    bets = Bets.on(won, votes.pair, design.complete_at)
    least, most = bets.interval(tail)
    growth = max(growth, bets.growth_needed(tail))
    return _Lead((min(low, least), max(high, most)), growth, bets.mean, differ)


def _roughly(count: float) -> int:
    """Up to two significant figures, and to whole tens."""
    unit = 10 ** max(floor(log10(count)) - 1, 1)
    return int(ceil(count / unit) * unit)

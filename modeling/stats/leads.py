"""How far one scheme leads another, with bounds that hold however the study was run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, inf
from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from modeling.stats.intervals import Interval, Rates, rates
from modeling.stats.stopping import Bets, usual_depth
from modeling.stats.votes import Design, Votes, distinct

# The part of a planned study's risk that pays for looking early. The rest is for its planned end.
EARLY_PART = 0.4
_EXCLUSIONS_PART = 0.05  # small enough to fit in what the other bounds leave unspent
# Past this many pairs the bound on people tightens, as a longer study gives more looks at it.
_EARLY_PAIRS = 30
_LEAST_RISK = 1e-100


class Lead(NamedTuple):
    share: float
    interval: Interval
    growth: float  # how many times as many votes would settle it
    rests_on_exclusions: bool = False

    @property
    def settled(self) -> bool:
        return self.interval[0] > 0.5

    def widened(self, other: "Lead") -> "Lead":
        ends = *self.interval, *other.interval
        return Lead(self.share, (min(ends), max(ends)), max(self.growth, other.growth))

    def or_surer(self, other: "Lead") -> "Lead":
        """Each has paid for its own risk, so the better of them may be taken."""
        low, high = max(self.interval, other.interval)
        interval = min(low, self.share), max(high, self.share)
        return Lead(self.share, interval, min(self.growth, other.growth))


class Leads(NamedTuple):
    these: Lead  # among these annotators, on pairs like these
    people: Lead  # among people like them


_UNKNOWN = Lead(0.5, (0.0, 1.0), inf)


@dataclass(frozen=True)
class Contest:
    """The leader against each rival. `tail` is the risk of a false lead over one of them."""

    votes: Votes  # with the excluded ones
    design: Design
    tail: float
    bounded: bool = True  # False is quicker, and tells only whether each lead is settled

    @cached_property
    def kept(self) -> Votes:
        return self.votes.where(~self.votes.excluded)

    @property
    def short_of_plan(self) -> int:
        return max((self.design.planned_votes or 0) - len(self.kept.pair), 0)

    @property
    def sequential(self) -> bool:
        return self.design.any_moment or self.short_of_plan > 0

    def leads(self, leader: int, rival: int) -> Leads:
        """Exclusions can be picked to favour a scheme, so a lead that needs them pays for that."""
        leads = self._by_design(self.kept, leader, rival)
        if self.kept is self.votes or not self.design.watched or not leads.these.settled:
            return leads
        with_everyone = self._by_design(self.votes, leader, rival)
        strict = self._at_any_moment(
            self.kept.between(leader, rival), leader, self._tail_for_exclusions()
        )
        return Leads(*map(_after_exclusions, leads, with_everyone, strict))

    def _tail_for_exclusions(self) -> float:
        """A part 1/m(m + 1) goes to excluding m people, split over every way to choose them."""
        everyone, kept = distinct(self.votes.annotator), distinct(self.kept.annotator)
        gone = max(everyone - kept, 1)
        one_way = (everyone + 1) * exp(betaln(gone + 1, everyone - gone + 1))
        return max(self.tail * _EXCLUSIONS_PART * one_way / (gone * (gone + 1)), _LEAST_RISK)

    def _by_design(self, votes: Votes, leader: int, rival: int) -> Leads:
        met, planned = votes.between(leader, rival), self.design.planned_votes
        if self.design.any_moment:
            return self._at_any_moment(met, leader, self.tail)
        if not planned:
            return _at_one_look(met, leader, self.tail)
        last_tail = self.tail * (1 - EARLY_PART)
        early = self._at_any_moment(met, leader, self.tail * EARLY_PART)
        now = _at_one_look(met, leader, last_tail)
        to_plan = planned / len(votes.pair)
        if to_plan > 1:
            return Leads(*(_short_of_plan(*two, to_plan) for two in zip(early, now, strict=True)))
        # Votes past the plan can undo its verdict, but give no second try at one.
        then = now
        if to_plan < 1:
            then = _at_one_look(votes.earliest(planned).between(leader, rival), leader, last_tail)
        return Leads(*map(_from_plan_on, early, now, then))

    def _at_any_moment(self, votes: Votes, leader: int, tail: float) -> Leads:
        now, as_cast = (
            Lead(bets.mean, bets.interval(tail), bets.growth_needed(tail))
            if self.bounded
            else Lead(bets.mean, (float(bets.won(tail)), 1), inf)
            for bets in _bets(votes, leader, self.design)
        )
        these = now.widened(as_cast)
        people = _among_people_at_any_moment(votes, leader, tail, self.design)
        return Leads(these, these.widened(people))


def _short_of_plan(early: Lead, now: Lead, to_plan: float) -> Lead:
    return early._replace(growth=min(early.growth, to_plan if now.growth <= to_plan else inf))


def _from_plan_on(early: Lead, now: Lead, then: Lead) -> Lead:
    return now.widened(then)._replace(growth=inf).or_surer(early)


def _after_exclusions(lead: Lead, with_everyone: Lead, strict: Lead) -> Lead:
    if with_everyone.settled or not lead.settled:
        return lead
    return lead.widened(with_everyone).or_surer(strict)._replace(rests_on_exclusions=True)


def _at_one_look(votes: Votes, leader: int, tail: float) -> Leads:
    if not len(votes.pair):
        return Leads(_UNKNOWN, _UNKNOWN)
    found = rates(votes.choice == leader, votes)
    spread = found.spread
    by_pair = spread._replace(
        variance=np.maximum(spread.by_pair, spread.independent),
        freedom=np.maximum(spread.pairs - 1, 1),
    )
    these = _bound(replace(found, spread=by_pair), tail)
    return Leads(these, these.widened(among_people(found, tail)))


def beats(votes: Votes, leader: int, tail: float, design: Design, *, for_people: bool) -> bool:
    """Whether the bound at any moment settles one match-up. It is quick, as it finds no bounds."""
    if not len(votes.pair) or not all(bets.won(tail) for bets in _bets(votes, leader, design)):
        return False
    return not for_people or _among_people_at_any_moment(votes, leader, tail, design).settled


def _bets(votes: Votes, leader: int, design: Design) -> Iterator[Bets]:
    """The first is about all who have voted by now, and the second bounds the risk of looking."""
    won = votes.choice == leader
    yield Bets.on(won, votes.pair, usual_depth(design))
    yield Bets.as_cast(won, votes, design)


def _among_people_at_any_moment(votes: Votes, leader: int, tail: float, design: Design) -> Lead:
    found = rates(votes.choice == leader, votes)
    return among_people(found, tail_for_people(tail, found.spread.pairs[0], design))


def tail_for_people(tail: float, pairs: float, design: Design) -> float:
    """That bound is made for one look, so it cannot have all of the risk of looking."""
    return tail * (EARLY_PART if design.any_moment else 1) / max(pairs / _EARLY_PAIRS, 1)


def among_people(found: Rates, tail: float) -> Lead:
    """A few people may happen to agree, so their number alone caps the degrees of freedom."""
    spread = found.spread
    if round(spread.annotators[0]) < 2:
        return _UNKNOWN
    freedom = np.minimum(spread.pairs, spread.annotators) - 1
    return _bound(replace(found, spread=spread._replace(freedom=freedom)), tail)


def _bound(found: Rates, tail: float) -> Lead:
    low, high = found.intervals(tail)[0] or _UNKNOWN.interval
    half_vote = 0.5 / int(found.counts[0])  # or whole counts would overshoot the risk
    interval = max(low - half_vote, 0), min(high + half_vote, 1)
    return Lead(float(found.share[0]), interval, found.growth_needed(tail))

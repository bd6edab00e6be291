"""Who leads, and whether that is settled: the leader must beat every rival head to head."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, floor, inf, log10

import numpy as np

from modeling.common.settings import ALPHA
from modeling.stats.intervals import Interval, rates
from modeling.stats.leads import Contest, Lead, beats
from modeling.stats.votes import NONE, Design, Votes, distinct

THESE, PEOPLE = "these_annotators", "people_like_them"
FEW_ANNOTATORS = 10
EXPLORING = 0.05  # the part of an adaptive study's votes that goes to random match-ups
_MOST_MORE_VOTES = 100_000
_MOST_BOUNDED = 8
_VOICES_TO_STOP = 2.5  # three annotators with about equal parts


@dataclass(frozen=True)
class Claim:
    """That the leader beats every other scheme, in some people's eyes."""

    settled: bool
    rival: str | None  # the one over which the lead is least sure
    share: float  # the leader's, against the rival
    interval: Interval


@dataclass(frozen=True)
class Verdict:
    """`settled`, `rival`, `share` and `interval` are those of the claim that it is `about`."""

    sequential: bool  # it rests on the bound for any moment, in which every pair weighs the same
    settled: bool
    pairs: int
    annotators: int
    leader: str | None = None  # None without a decided vote, or while the front is level
    rival: str | None = None
    share: float | None = None  # None if the leader and the rival never met
    interval: Interval | None = None
    more_votes: int | None = None  # if the lead holds. None if there is no telling
    annotators_differ: bool = False  # so much that more people would help more than more pairs
    about: str = THESE
    these_annotators: Claim | None = None
    people_like_them: Claim | None = None  # None while the votes are nearly all one person's
    rests_on_exclusions: bool = False  # a claim's bounds allow for who was excluded


def verdict_of(votes: Votes, design: Design, favourite: str | None = None) -> Verdict:
    """`favourite` is called the leader where no scheme is ahead of every other."""
    # A file of unanimous votes may name only the scheme that got them.
    names: list[str | None] = [*votes.schemes, None][: max(len(votes.schemes), 2)]
    # Any of the schemes could wrongly be named the best, so each gets an equal part of the risk.
    contest = Contest(votes, design, ALPHA / len(names))
    decided = contest.kept.decided
    known = decided.where(decided.matchup != NONE)
    sequential, pairs, people = contest.sequential, distinct(known.pair), distinct(known.annotator)
    if not pairs:
        return Verdict(sequential, False, 0, 0)

    leader = _leader(known, names, favourite, by_pair=sequential)
    rivals = sorted(set(range(len(names))) - {leader}, key=lambda one: names[one] or "")
    heard = round(voices(known))
    about = THESE if heard < FEW_ANNOTATORS else PEOPLE
    met = known.against(leader)
    for rival in rivals:
        if not len(met[rival].pair):
            return Verdict(
                sequential, False, pairs, people, names[leader], names[rival], about=about
            )

    rivals = _hardest(contest, leader, rivals, met)
    of_these, of_people = zip(*(contest.leads(leader, rival) for rival in rivals), strict=True)
    level = len(names) == 2 and np.isclose(of_these[0].share, 0.5, rtol=0)
    called = [None if level else names[rival] for rival in rivals]
    these, others = _claim(of_these, called), _claim(of_people, called)
    claim, leads = (these, of_these) if about == THESE else (others, of_people)
    more = (max(lead.growth for lead in leads) - 1) * len(contest.kept.pair)
    if design.adaptive:  # only the match-ups that need them get more votes
        needs = zip(leads, rivals, strict=True)
        more = sum((lead.growth - 1) * len(met[rival].pair) for lead, rival in needs)
        more *= len(contest.kept.pair) / len(known.pair) / (1 - EXPLORING)
        if len(rivals) < len(names) - 1 and not any(lead.settled for lead in leads):
            more = inf  # others may need them too
    more = max(more, 1)
    closest = met[rivals[called.index(claim.rival)]]
    return Verdict(
        sequential,
        pairs=pairs,
        annotators=people,
        leader=None if level else names[leader],
        **vars(claim),
        more_votes=0 if claim.settled else roughly(more) if more <= _MOST_MORE_VOTES else None,
        annotators_differ=_annotators_differ(closest, leader),
        about=about,
        these_annotators=these,
        people_like_them=others if heard > 1 else None,
        rests_on_exclusions=any(lead.rests_on_exclusions for lead in of_these + of_people),
    )


def _hardest(contest: Contest, leader: int, rivals: list[int], met: list[Votes]) -> list[int]:
    """Of many rivals, the few whose bounds are worth finding. The unbeaten come first."""
    if len(rivals) <= _MOST_BOUNDED:
        return rivals

    def margin(rival: int) -> float:
        signs = np.where(met[rival].choice == leader, 1, -1)
        return float(signs.sum() / np.sqrt(len(signs)))

    quick, settled = replace(contest, bounded=False), {}
    for rival in sorted(rivals, key=margin):
        settled[rival] = [lead.settled for lead in quick.leads(leader, rival)]
        if sum(not these for these, _ in settled.values()) == _MOST_BOUNDED:
            break
    return sorted(settled, key=settled.__getitem__)[:_MOST_BOUNDED]


def _claim(leads: tuple[Lead, ...], rivals: list[str | None]) -> Claim:
    lead = min(leads, key=lambda one: (one.share > 0.5, one.interval[0]))
    return Claim(lead.settled, rivals[leads.index(lead)], lead.share, lead.interval)


def _annotators_differ(votes: Votes, leader: int) -> bool:
    spread = rates(votes.choice == leader, votes).spread
    return bool(spread.variance[0] > 2 * max(spread.by_pair[0], spread.independent[0]))


def voices(votes: Votes) -> float:
    """How many annotators with equal parts the votes are worth."""
    counts = np.bincount(votes.annotator)
    return float(counts.sum() ** 2 / max((counts**2).sum(), 1))


def unbeaten_rivals(votes: Votes, leader: int, design: Design, expected: int) -> Iterator[int]:
    """Those that keep a study from stopping with this leader, in the votes that count.

    The first to arrive may cast most votes, and must not decide for all who are `expected`.
    """
    tail, least_voices = ALPHA / len(votes.schemes), min(expected / 2, _VOICES_TO_STOP)
    for_people = max(expected, round(voices(votes.decided))) >= FEW_ANNOTATORS
    too_few = not design.adaptive and voices(votes) < least_voices
    for rival, met in enumerate(votes.against(leader)):
        if rival != leader and (
            too_few
            # With adaptive sampling, each match-up may have had annotators of its own.
            or (design.adaptive and voices(met) < least_voices)
            or not beats(met, leader, tail, design, for_people=for_people)
        ):
            yield rival


def ends_voting(votes: Votes, design: Design, expected: int) -> bool:
    """Whether a study that stops early has its verdict, from enough of the people `expected`."""
    kept = votes.where(~votes.excluded)
    leader = _leader(kept, [*votes.schemes], None, by_pair=True)
    if next(unbeaten_rivals(kept, leader, design, expected), None) is not None:
        return False
    verdict = verdict_of(votes, design)
    claim = verdict if expected < FEW_ANNOTATORS else verdict.people_like_them
    return bool(claim and claim.settled)


def _leader(votes: Votes, names: list[str | None], favourite: str | None, *, by_pair: bool) -> int:
    """The scheme whose worst head-to-head record is best, with every vote or pair weighing 1."""
    wins = votes.wins(by_pair=by_pair)
    met = wins + wins.T
    shares = np.divide(wins, met, out=np.full(met.shape, 0.5), where=met > 0)
    np.fill_diagonal(shares, 1)
    worst, total = shares.min(axis=1), wins.sum(axis=1)
    if favourite and worst.max() <= 0.5:
        return names.index(favourite)
    return min(range(len(names)), key=lambda one: (-worst[one], -total[one], names[one] or ""))


def roughly(count: float) -> int:
    """Up to two significant figures, and to whole tens."""
    unit = 10 ** max(floor(log10(count)) - 1, 1)
    return int(ceil(count / unit) * unit)

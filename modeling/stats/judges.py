"""How well a program's verdicts stand in for people's votes on the same pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.common.phrasing import counted, decimal, percent
from modeling.stats.bradley_terry import points_of, rough_strengths
from modeling.stats.intervals import Interval, rates
from modeling.stats.votes import NONE, Mask, Votes, distinct, one_a_pair
from modeling.stats.wording import span

_FEW_PAIRS_A_SCHEME = 10


@dataclass(frozen=True)
class Verdicts:
    """One judge's, with one entry a pair. Pairs and schemes are numbered as in the `Votes`."""

    judge: str
    pair: Ints
    choice: Ints  # NONE is undecided


@dataclass(frozen=True)
class Match:
    """How often a person's vote is the same as another's on that pair."""

    votes: int  # people's, each weighing the same
    share: float
    interval: Interval


@dataclass(frozen=True)
class Matches:
    with_people: Match | None
    among_people: Match | None  # on the same pairs; None unless some have two such votes


@dataclass(frozen=True)
class Place:
    scheme: str
    by_people: float  # from 1. Schemes that are level share the mean of their places
    by_judge: float


@dataclass(frozen=True)
class JudgeSummary:
    """Every figure is of the pairs that both the judge and people voted on."""

    judge: str
    pairs: int
    decided: Matches  # leaving out undecided votes and verdicts
    with_undecided: Matches  # with undecided as a third answer
    ranking: list[Place]  # in the people's order
    spearman: float | None  # of the two rankings, from three schemes on
    same_best: bool | None  # None while either has no single best

    def findings(self, label: Callable[[str], str] = str) -> list[str]:
        return [*_on_agreement(self), *_on_ranking(self, label)]


def judge_summary(votes: Votes, verdicts: Verdicts, allowance: float = 0) -> JudgeSummary:
    """Excluded votes are left out.

    Agreement with a judge that favours the leader follows the leader's share, so its interval
    needs the same `allowance`.
    """
    shared = votes.where(~votes.excluded & np.isin(votes.pair, verdicts.pair))
    order = np.argsort(verdicts.pair)
    said = verdicts.choice[order[np.searchsorted(verdicts.pair[order], shared.pair)]]
    both = (said != NONE) & (shared.choice != NONE)
    ranking = _ranking(shared, said)
    best = _best(ranking)
    return JudgeSummary(
        verdicts.judge,
        pairs=distinct(shared.pair),
        decided=_matches(shared.where(both), said[both], allowance),
        with_undecided=_matches(shared, said, allowance),
        ranking=ranking,
        spearman=_spearman(ranking),
        same_best=best[0] == best[1] if all(best) else None,
    )


def _matches(votes: Votes, said: Ints, allowance: float) -> Matches:
    others = np.bincount(votes.pair)[votes.pair] - 1
    _, answer, alike = np.unique(
        votes.pair * (len(votes.schemes) + 1) + votes.choice,
        return_inverse=True,
        return_counts=True,
    )
    company = others > 0
    agreeing = (alike[answer] - 1)[company] / others[company]
    return Matches(
        _match(votes.choice == said, votes, allowance),
        _match(agreeing, votes.where(company), allowance),
    )


def _match(agrees: Mask | Floats, votes: Votes, allowance: float) -> Match | None:
    found = rates(agrees, votes)
    interval = found.intervals(allowance=allowance)[0]
    return Match(len(agrees), float(found.share[0]), interval) if interval else None


def _ranking(votes: Votes, said: Ints) -> list[Place]:
    """By Bradley-Terry, of the schemes that were on offer."""
    sided = votes.matchup != NONE
    if len(votes.schemes) < 2 or not sided.any():
        return []
    offered = np.unique(np.concatenate([side[sided] for side in votes.offered]))

    def places(of: Votes) -> list[float]:
        logs = rough_strengths(points_of(of)[np.ix_(offered, offered)]).round(7)
        return list(map(float, (np.sign(logs - logs[:, None]).sum(axis=1) + len(logs) + 1) / 2))

    names = (votes.schemes[one] for one in offered)
    found = map(
        Place, names, places(votes), places(replace(votes, choice=said).where(one_a_pair(votes)))
    )
    return sorted(found, key=lambda one: (one.by_people, one.scheme))


def _best(ranking: list[Place]) -> tuple[str, str]:
    """The people's and the judge's, or "" where the front is level."""
    of_people = {one.by_people: one.scheme for one in ranking}
    of_judge = {one.by_judge: one.scheme for one in ranking}
    return of_people.get(1, ""), of_judge.get(1, "")


def _spearman(ranking: list[Place]) -> float | None:
    places = np.array([(one.by_people, one.by_judge) for one in ranking])
    if len(ranking) < 3 or not places.std(axis=0).all():
        return None
    return float(np.corrcoef(places.T)[0, 1])


def _on_agreement(summary: JudgeSummary) -> list[str]:
    judge, people = summary.decided.with_people, summary.decided.among_people
    if not judge:
        return [f"{summary.judge} and people have not yet decided any of the same pairs."]
    return [
        f"{summary.judge} agrees with {percent(judge.share)} of {counted(judge.votes, 'vote')} by "
        f"people ({span(judge.interval)}), where both decided.",
        f"People agree with each other on {percent(people.share)} ({span(people.interval)})."
        if people
        else "No two people decided one of those pairs, so there is nothing to compare that with.",
    ]


def _on_ranking(summary: JudgeSummary, label: Callable[[str], str]) -> list[str]:
    of_people, of_judge = _best(summary.ranking)
    findings = []
    if summary.spearman is not None:
        findings.append(
            f"Its ranking of {len(summary.ranking)} has a Spearman correlation of "
            f"{decimal(summary.spearman, 2)} with theirs."
        )
    if summary.same_best:
        findings.append(f"Both put {label(of_people)} first.")
    elif of_people and of_judge:
        findings.append(
            f"It puts {label(of_judge)} first, and people put {label(of_people)} first."
        )
    if findings and summary.pairs < _FEW_PAIRS_A_SCHEME * len(summary.ranking):
        findings.append(f"With only {counted(summary.pairs, 'pair')}, both rankings are rough.")
    return findings

"""The results of a study. The dashboard, the report, the API and `samr agreement` all show this."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property

import msgspec
import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.stats.adaptive import likeliest_best
from modeling.stats.agreement import Agreement, agreement, most_compared
from modeling.stats.bradley_terry import Strength, bradley_terry, ranked
from modeling.stats.breakdowns import Group, Matchup, Rate, breakdown, head_to_head, preference_for
from modeling.stats.intervals import Interval, Rates, allowance_for, pooled_rates
from modeling.stats.judges import JudgeSummary, Verdicts, judge_summary
from modeling.stats.shares import Tally, mean_shares, tallies
from modeling.stats.verdict import Verdict, verdict_of
from modeling.stats.votes import NONE, Design, Votes, distinct
from modeling.stats.wording import WITHHELD, Words, words_for

MOST_FEATURED = 8


@dataclass(frozen=True)
class StandardError:
    clustered: float  # by pair and by annotator
    by_pair: float
    independent: float


@dataclass(frozen=True)
class Summary:
    """None stands for a figure that these votes leave undefined. Excluded votes are in none."""

    verdict: Verdict
    words: Words
    design: Design
    schemes: list[str]
    vote_count: int
    pair_count: int
    excluded_votes: int
    excluded_annotators: list[str]
    mean_share: dict[str, float | None]  # every annotator weighs the same
    pooled_share: dict[str, float | None]  # every decided vote weighs the same
    share_interval: dict[str, Interval | None]  # of the pooled share
    standard_error: dict[str, StandardError | None]
    head_to_head: list[Matchup]
    bradley_terry: list[Strength] | None
    mean_bangdiwala_b: float | None
    chance_bangdiwala_b: float | None
    mean_cohen_kappa: float | None
    chance_cohen_kappa: float | None
    krippendorff_alpha: float | None
    chance_krippendorff_alpha: float | None
    side_bias: Rate | None  # for the review shown first
    length_bias: Rate | None  # for the longer review
    total: Tally
    annotators: dict[str, Tally]
    withheld: str | None  # which figures the sampling would distort, and why
    judges: list[JudgeSummary]  # their verdicts are in no other figure

    # What the breakdowns, the matrix and the charts are made from, when they are asked for.
    votes: Votes = field(repr=False)
    agreement: Agreement = field(repr=False)

    @cached_property
    def featured(self) -> list[str]:
        """The schemes that breakdowns cover: all of them, or the strongest of many."""
        if len(self.schemes) <= MOST_FEATURED:
            return self.schemes
        return ranked(self.votes, first=self.verdict.leader)[:MOST_FEATURED]

    def by_category(self, most: int | None = None) -> dict[str, Group]:
        return self._by("category", self.votes.categories, most)

    def by_venue(self, most: int | None = None) -> dict[str, Group]:
        return self._by("venue", self.votes.venues, most)

    def _by(self, column: str, labels: list[str], most: int | None) -> dict[str, Group]:
        if self.withheld or not labels:
            return {}
        return breakdown(self.votes, column, labels, self.featured, most)

    def between(self, people: Ints) -> Floats:
        """The matrix of B for these places in `votes.annotators`. NaN is undefined."""
        return self.agreement.matrix(people)

    def to_json(self, *, simulated: bool, matrix: bool = True, indent: bool = False) -> bytes:
        figures = {one.name: getattr(self, one.name) for one in fields(self) if one.repr}
        figures |= {"by_category": self.by_category(), "by_venue": self.by_venue()}
        figures["bangdiwala_b"] = None
        if matrix and len(self.annotators) <= most_compared(len(self.schemes)):
            people = np.flatnonzero(np.bincount(self.votes.annotator))
            figures["bangdiwala_b"] = list(self.between(people))  # encoded a row at a time
        figures["simulated"] = simulated
        body = msgspec.json.encode(figures, enc_hook=lambda numbers: numbers.tolist())
        return msgspec.json.format(body) if indent else body


def summarise(every_vote: Votes, design: Design, judges: Iterable[Verdicts] = ()) -> Summary:
    votes = every_vote.where(~every_vote.excluded)
    schemes, decided, allowance = votes.schemes, votes.decided, allowance_for(design)
    by_name = votes.in_order_of_names()
    many = len(schemes) > 2
    strengths = bradley_terry(by_name, allowance) if many and (votes.left != NONE).any() else None
    # Shares over all match-ups would mostly show whom the sampler chose to set against whom.
    uneven = design.adaptive and many
    favourite = strengths and (likeliest_best(by_name) if uneven else strengths[0].scheme)
    verdict = verdict_of(every_vote, design, favourite or None)
    total, annotators = tallies(votes, with_shares=not uneven)
    intervals, errors = dict.fromkeys(schemes), dict.fromkeys(schemes)
    if not uneven:
        pooled = pooled_rates(by_name.decided)
        intervals.update(zip(by_name.schemes, pooled.intervals(allowance=allowance), strict=True))
        errors.update(zip(by_name.schemes, _standard_errors(pooled), strict=True))
    agreed = agreement(by_name)
    seen, chance = agreed.seen, agreed.chance
    excluded = every_vote.annotator[every_vote.excluded]
    return Summary(
        verdict=verdict,
        words=words_for(verdict, design, votes),
        design=design,
        schemes=schemes,
        vote_count=len(votes.pair),
        pair_count=distinct(votes.pair),
        excluded_votes=len(excluded),
        excluded_annotators=[votes.annotators[one] for one in np.unique(excluded)],
        mean_share=dict.fromkeys(schemes) if uneven else mean_shares(votes),
        pooled_share=total.share,
        share_interval=intervals,
        standard_error=errors,
        head_to_head=head_to_head(by_name, allowance),
        bradley_terry=strengths,
        mean_bangdiwala_b=seen.b,
        chance_bangdiwala_b=chance.b,
        mean_cohen_kappa=seen.kappa,
        chance_cohen_kappa=chance.kappa,
        krippendorff_alpha=seen.alpha,
        chance_krippendorff_alpha=chance.alpha,
        side_bias=preference_for(decided, decided.left),
        length_bias=None if uneven else preference_for(decided, decided.longer),
        total=total,
        annotators=annotators,
        withheld=WITHHELD if uneven else None,
        judges=[judge_summary(votes, verdicts, allowance) for verdicts in judges],
        votes=votes,
        agreement=agreed,
    )


def _standard_errors(found: Rates) -> list[StandardError | None]:
    """Undefined for unanimous votes or a single pair, which say nothing about the variance."""
    spread = found.spread
    known = (found.hits > 0) & (found.hits < found.counts) & (spread.pairs > 1)
    errors = np.sqrt([spread.variance, spread.by_pair, spread.independent]).T.tolist()
    return [StandardError(*three) if ok else None for three, ok in zip(errors, known, strict=True)]

"""The results of a study. The dashboard, the report, the API and `samr agreement` all show this."""

from dataclasses import dataclass, field

import numpy as np
import orjson

from modeling.common.arrays import Floats, Ints
from modeling.stats.agreement import Couples, agreement, most_compared
from modeling.stats.bradley_terry import Strength, bradley_terry
from modeling.stats.breakdowns import Group, Matchup, Rate, breakdown, head_to_head, preference_for
from modeling.stats.intervals import Interval, Rates, rates
from modeling.stats.shares import Tally, mean_of_defined, tallies
from modeling.stats.verdict import Verdict, verdict_of
from modeling.stats.votes import NONE, Design, Votes, distinct
from modeling.stats.wording import Words, words_for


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

    # What the breakdowns, the matrix and the charts are made from, when they are asked for.
    votes: Votes = field(repr=False)
    couples: Couples = field(repr=False)

    def by_category(self, most: int | None = None) -> dict[str, Group]:
        return breakdown(self.votes, "category", self.votes.categories, most)

    def by_venue(self, most: int | None = None) -> dict[str, Group]:
        return breakdown(self.votes, "venue", self.votes.venues, most)

    def between(self, people: Ints) -> Floats:
        """The matrix of B for these places in `votes.annotators`. NaN is undefined."""
        return self.couples.matrix(people, len(self.votes.annotators))

    def to_json(self, *, simulated: bool, matrix: bool = True, indent: bool = False) -> bytes:
        figures = {name: v for name, v in vars(self).items() if name not in ("votes", "couples")}
        figures |= {"by_category": self.by_category(), "by_venue": self.by_venue()}
        figures["bangdiwala_b"] = None
        if matrix and len(self.annotators) <= most_compared(len(self.schemes)):
            people = np.flatnonzero(np.bincount(self.votes.annotator))
            figures["bangdiwala_b"] = np.ascontiguousarray(self.between(people))
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2 * indent
        return orjson.dumps(figures | {"simulated": simulated}, option=options)


def summarise(every_vote: Votes, design: Design) -> Summary:
    votes = every_vote.where(~every_vote.excluded)
    schemes, decided = votes.schemes, votes.decided
    total, annotators = tallies(votes)
    shares = {name: rates(decided.choice == one, decided) for one, name in enumerate(schemes)}
    by_name = votes.in_order_of_names()
    strengths = bradley_terry(by_name) if len(schemes) > 2 and (votes.left != NONE).any() else None
    verdict = verdict_of(every_vote, design, strengths[0].scheme if strengths else None)
    couples, seen, chance = agreement(by_name)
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
        mean_share={
            scheme: mean_of_defined(one.share[scheme] for one in annotators.values())
            for scheme in schemes
        },
        pooled_share=total.share,
        share_interval={name: found.intervals()[0] for name, found in shares.items()},
        standard_error={name: _standard_error(found) for name, found in shares.items()},
        head_to_head=head_to_head(by_name),
        bradley_terry=strengths,
        mean_bangdiwala_b=seen.b,
        chance_bangdiwala_b=chance.b,
        mean_cohen_kappa=seen.kappa,
        chance_cohen_kappa=chance.kappa,
        krippendorff_alpha=seen.alpha,
        chance_krippendorff_alpha=chance.alpha,
        side_bias=preference_for(decided, decided.left),
        length_bias=preference_for(decided, decided.longer),
        total=total,
        annotators=annotators,
        votes=votes,
        couples=couples,
    )


def _standard_error(found: Rates) -> StandardError | None:
    """Undefined for unanimous votes or a single pair, which say nothing about the variance."""
    spread = found.spread
    if not 0 < found.hits[0] < found.counts[0] or spread.pairs[0] <= 1:
        return None
    variances = spread.variance, spread.by_pair, spread.independent
    return StandardError(*(float(np.sqrt(variance[0])) for variance in variances))

"""Something that several of the period's reviews raise, and earlier ones did not.

A search finds the period's statements that are most like each other and least like the past. The
same search then runs on random periods of the same size, and a theme must beat nearly all of their
best. That corrects for everything that the search tried, however it tries.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modeling.changes.charts import chart_of
from modeling.changes.exact import tail_chances
from modeling.changes.records import Statements
from modeling.changes.results import Finding
from modeling.changes.topics import (
    VAGUE,
    Points,
    crowding,
    highest,
    in_order,
    is_first,
    likeness_to_groups,
    points_of,
    vagueness,
)
from modeling.changes.venue import Mask, Period, Venue
from modeling.changes.wording import label_for
from modeling.common.arrays import Ints, unit_rows

LEVEL = 0.035
_PERMUTATIONS = (12, 40, 147, 200)  # in rounds, as most periods are beaten in the first
_HOPELESS = 0.2  # a share of the random periods so far that score as high

_MOST_EARLIER = 500  # reviews: the latest
_MOST_STATEMENTS, _MOST_SEEDS = 3000, 500
_NEIGHBOURS = 16  # statements around each seed
_AROUND = 40  # reviews around each group
_SEEDS_TRIED, _SEEDS_SHOWN = 6, 40  # in a random period, and in the real one
# Log-odds of being notable or a complaint. Praise beside a complaint can pull it far down.
_TAKES_PART, _IS_A_TRY, _SEEDS_A_THEME = -3.5, -2.5, 0.0
_CONTEXT = 0.25  # the weight in a statement's point of a complaint beside it
# Taken off a likeness: for each unit of log-odds below 1, each e-fold of the review's tries,
# and each unit of crowding.
_MILD, _LONG, _CROWDED = 0.015, 0.055, 0.7
_BLUR = 0.04  # likenesses this close are nearly a tie

# What a theme must be besides. Each of these can only drop one.
FEWEST_REVIEWS = 3  # and one more, if any earlier review raises it
_LOOSEST, _OF_THE_NEAREST = 0.22, 0.47  # any member's likeness to the others, and against the best
_COHERENT, _URGENT = 0.32, -1.0  # the median member's likeness, and its log-odds
_TIMES_AS_COMMON = 4

_CLEAR_TONE = 1  # log-odds, of a sentence that may name a theme


class _Group(NamedTuple):
    """Statements, by their places in the search."""

    score: float
    statements: Ints
    weights: Points


def _urgency(rows: Statements) -> Points:
    return np.maximum(rows["notable"], rows["blame"]).astype(np.float32)


def _in_context(points: Points, urgency: Points, follows: Mask) -> Points:
    """A complaint often runs over two sentences, of which neither says it all."""
    lent = points * (_CONTEXT / (1 + np.exp(-urgency)))[:, None]
    points[1:] += lent[:-1] * follows[:, None]
    points[:-1] += lent[1:] * follows[:, None]
    return unit_rows(points)


class _Search:
    """All that it holds is blind to which reviews are the period's."""

    def __init__(self, venue: Venue, reviews: Ints) -> None:
        statements = venue.statements_of(reviews)
        review = np.arange(len(reviews)).repeat(np.diff(venue.offsets)[reviews])
        urgency = _urgency(rows := venue.statements[statements])
        length = np.log(np.bincount(review, urgency > _IS_A_TRY).clip(min=1))[review]
        order = np.lexsort((length - urgency, urgency <= _SEEDS_A_THEME))
        order = order[urgency[order] > _TAKES_PART][:_MOST_STATEMENTS]
        kept = np.sort(order)
        seeds = kept.searchsorted(order[urgency[order] > _SEEDS_A_THEME][:_MOST_SEEDS])

        self.statements, self.review, self.size = statements[kept], review[kept], len(reviews)
        follows = (np.diff(kept) == 1) & (np.diff(self.review) == 0)
        self.rows = rows[kept]
        self.points = _in_context(points_of(self.rows), urgency[kept], follows)
        products = self.points @ self.points[seeds].T
        handicap = (_MILD * (1 - urgency.clip(max=1)) + _LONG * length)[kept]
        self.handicap = (handicap + _CROWDED * crowding(products)).astype(np.float32)

        alike = np.subtract(products.T, self.handicap, order="C")
        alike[np.arange(len(seeds)), seeds] = np.inf
        self.near = in_order(alike, _NEIGHBOURS)
        self.counts = is_first(self.review[self.near])

    def groups(self, now: Mask) -> list[_Group]:
        """Those of the real period, from the best down."""
        statements, weights = self._gathered(now[None], _SEEDS_SHOWN)
        scores = self._scores(now[None], statements, weights)[0]
        # Past the seeds that a random period gets, a group may score no higher than those did.
        scores = scores.clip(max=scores[:_SEEDS_TRIED].max())
        return [
            _Group(float(scores[one]), statements[one], weights[one])
            for one in np.argsort(-scores, kind="stable")
        ]

    def best_scores(self, periods: Mask) -> Points:
        return self._scores(periods, *self._gathered(periods, _SEEDS_TRIED)).max(axis=1)

    def _gathered(self, periods: Mask, tried: int) -> tuple[Ints, Points]:
        """For each period in turn, its seeds with most of its reviews near: a group around each."""
        odds, whose = np.float32(self.size / periods[0].sum()), self.review[self.near]
        by_rank = np.log1p(odds / self.counts.cumsum(axis=1).clip(min=2), dtype=np.float32)
        by_rank *= self.counts
        votes = np.zeros((len(whose), self.size), np.float32)
        votes[self.counts.nonzero()[0], whose[self.counts]] = by_rank[self.counts]
        support = (periods.astype(np.float32) @ votes.T * periods[:, whose[:, 0]]).round(3)
        seeds = np.argsort(-support, axis=1, kind="stable")[:, :tried]
        inside = periods[np.arange(len(periods))[:, None, None], whose[seeds]]
        return np.concatenate(self.near[seeds]), np.concatenate(by_rank[seeds] * inside)

    def _scores(self, periods: Mask, statements: Ints, weights: Points) -> Points:
        """Each of a period's reviews adds more, the fewer earlier ones are as near to the group."""
        alike = likeness_to_groups(self.points, statements, weights) - self.handicap
        firsts = np.flatnonzero(np.diff(self.review, prepend=-1))
        alike = np.maximum.reduceat(alike, firsts, axis=1)
        around = highest(alike, _AROUND)
        period = np.arange(len(periods)).repeat(len(alike) // len(periods))
        now = periods[period[:, None], self.review[firsts][around]]
        height = np.exp(np.take_along_axis(alike, around, 1) / _BLUR)
        higher = height[:, None] / (height[:, None] + height[:, :, None])
        earlier = (higher @ (~now[:, :, None]).astype(np.float32))[:, :, 0]
        evidence = np.log(self.size / periods[0].sum() / (1 + earlier / 2)).clip(min=0) * now
        return evidence.sum(axis=1).reshape(len(periods), -1).round(3)


class _Theme(NamedTuple):
    score: float
    statements: Ints  # of the venue: one for each review that raises it, most typical first


def find_themes(venue: Venue, period: Period) -> list[Finding]:
    period = period.among(venue.is_read).with_latest(venue, _MOST_EARLIER)
    if min(period.now.sum(), period.before.sum()) < FEWEST_REVIEWS:
        return []
    urgency = _urgency(venue.statements)
    speaking, seeding = (
        venue.having(urgency > odds) & period.now for odds in (_TAKES_PART, _SEEDS_A_THEME)
    )
    if speaking.sum() < FEWEST_REVIEWS or not seeding.any():
        return []
    reviews = venue.in_lots(period.now | period.before)
    search, now = _Search(venue, reviews), period.now[reviews]
    groups = search.groups(now)

    random, rivals = np.random.default_rng(0), np.zeros(0, np.float32)

    def p_value(score: float) -> float:
        return (1 + int((rivals >= score).sum())) / (1 + sum(_PERMUTATIONS))

    for count in _PERMUTATIONS:
        periods = random.permuted(np.tile(now, (count, 1)), axis=1)
        rivals = np.append(rivals, search.best_scores(periods))
        if p_value(groups[0].score) > LEVEL or np.mean(rivals >= groups[0].score) > _HOPELESS:
            return []
    real = [group for group in groups if p_value(group.score) <= LEVEL]
    return [
        _finding(venue, period, theme.statements, p_value(theme.score))
        for theme in _themes(search, now, real)
    ]


def _themes(search: _Search, now: Mask, groups: list[_Group]) -> Iterator[_Theme]:
    """Each group is settled into the reviews that raise it. Most are a better one over again."""
    taken = np.zeros(len(search.points), bool)
    for group in groups:
        if 2 * group.weights[taken[group.statements]].sum() >= group.weights.sum():
            continue
        members, alike = _members(search, now, group)
        inside = now[search.review[members]]
        if inside.sum() >= FEWEST_REVIEWS:
            # Once more, without the stray statements that the group came with.
            core = _Group(group.score, members[inside], alike[inside] ** 2)
            members, alike = _members(search, now, core)
            inside = now[search.review[members]]
        hits, rows = inside.sum(), search.rows[members[inside]]
        if (
            hits >= FEWEST_REVIEWS + (not inside.all())
            and np.median(_cohesion(search.points[members[inside]])) >= _COHERENT
            and np.median(_urgency(rows)) >= _URGENT
            and np.median(vagueness(rows)) < VAGUE
            and hits / now.sum() >= _TIMES_AS_COMMON * (~inside).sum() / (~now).sum()
            and 2 * taken[members[inside]].sum() < hits
        ):
            taken |= np.isin(search.review, search.review[members[inside]])
            yield _Theme(group.score, search.statements[members])


def _cohesion(points: Points) -> Points:
    """Each one's likeness to the others, as they stand."""
    every = np.arange(len(points))[None]
    return likeness_to_groups(points, every, np.ones(every.shape, np.float32))[0]


def _members(search: _Search, now: Mask, group: _Group) -> tuple[Ints, Points]:
    """Each review's nearest statement, down to where the period stands out most from the past."""
    alike = likeness_to_groups(search.points, group.statements[None], group.weights[None])[0]
    order = np.argsort(search.handicap - alike, kind="stable")
    order = order[alike[order] >= max(_LOOSEST, alike[group.statements].max() * _OF_THE_NEAREST)]
    order = order[np.sort(np.unique(search.review[order], return_index=True)[1])]
    sizes = np.arange(1, len(order) + 1)
    hits = now[search.review[order]].cumsum()
    chances = tail_chances(search.size, int(now.sum()), sizes)[sizes - 1, hits]
    members = order[: 1 + chances.argmin()] if len(order) else order
    return members, alike[members]


def _finding(venue: Venue, period: Period, statements: Ints, p_value: float) -> Finding:
    own = statements[period.now[venue.review_of[statements]]]
    rows, quotes = venue.statements[own], tuple(map(venue.quote, own))
    is_praise = np.median(rows["blame"]) < -1 and np.median(rows["praise"]) > 0
    # "It was worth the wait" may belong with complaints of waiting, but must not name them.
    tone, other = (rows["praise"], rows["blame"]) if is_praise else (rows["blame"], rows["praise"])
    in_tone = np.flatnonzero(tone > other.clip(0, _CLEAR_TONE)).tolist()
    usual = venue.statements[(period.now | period.before)[venue.review_of]]
    texts = [quote.text for quote in quotes]
    label = label_for(texts, rows["language"].tolist(), usual, among=in_tone)
    total, earlier_total = int(period.now.sum()), int(period.before.sum())
    earlier = len(statements) - len(own)
    return Finding(
        "theme",
        label.word,
        label.text,
        "better" if is_praise else "worse",
        f"{len(own):,} of {total:,} reviews raise this, "
        f"against {earlier or 'none'} of the {earlier_total:,} before.",
        tuple(quote.review for quote in quotes),
        quotes,
        chart_of(venue, period, venue.having(statements), "Reviews that raise it", "reviews"),
        earlier / earlier_total,
        len(own) / total,
        p_value,
    )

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
from modeling.changes.topics import Points, Topics, to_the_others
from modeling.changes.venue import Mask, Period, Venue
from modeling.changes.wording import label_for
from modeling.common.arrays import Ints

LEVEL = 0.025
_PERMUTATIONS = (39, 120, 240)  # in rounds, as most periods are beaten in the first

_MOST_EARLIER = 500  # reviews: the latest
_MOST_STATEMENTS, _MOST_SEEDS = 2500, 600
_NEIGHBOURS = 24  # statements around each seed
_SEEDS_TRIED, _SEEDS_SHOWN = 4, 40  # in a random period, and in the real one
# Log-odds of being notable or a complaint. Praise beside a complaint can pull it far down.
_TAKES_PART, _SEEDS_A_THEME = -2.5, 0.0
# Taken off a likeness: for each unit of log-odds below 1, and each e-fold of the review's tries.
_MILD, _LONG = 0.015, 0.03
# And this share of its likeness to the nearest seeds: a vague statement is near to everything.
_CROWDED, _CROWD = 0.5, 11
_BLUR = 0.04  # likenesses this close are nearly a tie
_FIRST_LOOK = 0.5  # the weight of the seed's own neighbours, against the group's

# What a theme must be besides. Each of these can only drop one.
FEWEST_REVIEWS = 3  # and one more, if any earlier review raises it
_LOOSEST = 0.15  # any member's likeness to the others
_COHERENT = 0.15  # the median member's, less its handicap
_TIMES_AS_COMMON = 4


class _Group(NamedTuple):
    """Statements, by their places in the search."""

    score: float
    statements: Ints
    weights: Points


def _urgency(rows: Statements) -> Points:
    return np.maximum(rows["notable"], rows["blame"]).astype(np.float32)


class _Search:
    """All that it holds is blind to which reviews are the period's."""

    def __init__(self, venue: Venue, reviews: Ints) -> None:
        statements = venue.statements_of(reviews)
        rows = venue.statements[statements]
        review = np.arange(len(reviews)).repeat(np.diff(venue.offsets)[reviews])
        urgency = _urgency(rows)
        takes_part = urgency > _TAKES_PART
        length = np.log(np.bincount(review, takes_part).clip(min=1))[review]
        order = np.lexsort((length - urgency, urgency <= _SEEDS_A_THEME))
        kept = order[takes_part[order]][:_MOST_STATEMENTS]

        self.topics = Topics(rows)
        self.statements, self.review, self.size = statements[kept], review[kept], len(reviews)
        self.points = self.topics.points(rows[kept])
        self.seeds = np.flatnonzero(urgency[kept] > _SEEDS_A_THEME)[:_MOST_SEEDS]

        products = self.points @ self.points[self.seeds].T
        crowd = np.sort(products, axis=1)[:, -_CROWD - 1 : -1].sum(axis=1) / _CROWD
        handicap = (_MILD * (1 - urgency.clip(max=1)) + _LONG * length)[kept] + _CROWDED * crowd
        self.handicap = handicap.astype(np.float32)

        alike = np.subtract(products.T, self.handicap, order="C")
        alike[np.arange(len(self.seeds)), self.seeds] = np.inf
        count = min(_NEIGHBOURS, len(kept))
        near = np.argpartition(-alike, count - 1, axis=1)[:, :count]
        self.near = np.take_along_axis(near, np.take_along_axis(-alike, near, 1).argsort(), 1)
        # A review counts once, by its nearest statement.
        whose = self.review[self.near]
        repeated = (whose[:, :, None] == whose[:, None]) & np.tri(count, k=-1, dtype=bool)
        self.counts = ~repeated.any(axis=2)

    def groups(self, now: Mask) -> list[_Group]:
        """Those of the real period, from the best down."""
        scores, seeds, weights = (each[0] for each in self._scored(now[None], _SEEDS_SHOWN))
        # Past the seeds that a random period gets, a group may score no higher than those did.
        scores = scores.clip(max=scores[:_SEEDS_TRIED].max())
        return [
            _Group(float(scores[one]), self.near[seeds[one]], weights[one])
            for one in np.argsort(-scores, kind="stable")
            if np.count_nonzero(weights[one]) >= FEWEST_REVIEWS
        ]

    def best_scores(self, periods: Mask) -> Points:
        return self._scored(periods, _SEEDS_TRIED)[0].max(axis=1)

    def _scored(self, periods: Mask, tried: int) -> tuple[Points, Ints, Points]:
        """For each period, its likeliest seeds: their scores, places, and neighbours' weights."""
        odds = np.float32(self.size / periods[0].sum())
        whose = self.review[self.near]
        # First look: how many of a seed's nearest are of the period, and how near.
        by_rank = np.log1p(odds / self.counts.cumsum(axis=1).clip(min=2), dtype=np.float32)
        by_rank *= self.counts
        votes = np.zeros((len(whose), self.size), np.float32)
        votes[self.counts.nonzero()[0], whose[self.counts]] = by_rank[self.counts]
        first = (periods.astype(np.float32) @ votes.T * periods[:, whose[:, 0]]).round(3)
        seeds = np.argsort(-first, axis=1, kind="stable")[:, :tried]

        # Second look: how few earlier reviews are as near to those as they are to each other.
        inside = periods[np.arange(len(periods))[:, None, None], whose[seeds]]
        now, before = inside & self.counts[seeds], ~inside & self.counts[seeds]
        distinct, which = np.unique(seeds, return_inverse=True)
        around = self.points[self.near[distinct]]
        products = (around @ around.transpose(0, 2, 1))[which]
        weights = by_rank[seeds] * now
        pull, own = (products @ weights[..., None])[..., 0], products.diagonal(0, -1, -2)
        alike = to_the_others(pull, own, weights) - self.handicap[self.near[seeds]]
        height = np.exp(alike.clip(-1, 2) / _BLUR)
        higher = height[..., None, :] / (height[..., None, :] + height[..., None])
        earlier = (higher @ before[..., None].astype(np.float32))[..., 0]
        evidence = np.log(odds / (1 + earlier / 2)).clip(min=0) * now
        scores = evidence.sum(axis=2) + _FIRST_LOOK * np.take_along_axis(first, seeds, 1)
        return scores.round(3), seeds, evidence

    def likeness_to(self, group: _Group) -> Points:
        """Of every statement."""
        weights = np.zeros(len(self.points), np.float32)
        weights[group.statements] = group.weights
        pull = self.points @ (group.weights @ self.points[group.statements])
        return to_the_others(pull, np.einsum("ij,ij->i", self.points, self.points), weights)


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
    if not (groups := search.groups(now)):
        return []

    random, rivals = np.random.default_rng(0), np.zeros(0, np.float32)

    def p_value(score: float) -> float:
        return (1 + int((rivals >= score).sum())) / (1 + sum(_PERMUTATIONS))

    for count in _PERMUTATIONS:
        periods = random.permuted(np.tile(now, (count, 1)), axis=1)
        rivals = np.append(rivals, search.best_scores(periods))
        if p_value(groups[0].score) > LEVEL:
            return []
    real = [group for group in groups if p_value(group.score) <= LEVEL]
    return [
        _finding(venue, period, search.topics, theme.statements, p_value(theme.score))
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
            core = _Group(group.score, members[inside], alike[inside])
            members, alike = _members(search, now, core)
            inside = now[search.review[members]]
        hits = inside.sum()
        if (
            hits >= FEWEST_REVIEWS + (not inside.all())
            and np.median((alike - search.handicap[members])[inside]) >= _COHERENT
            and hits / now.sum() >= _TIMES_AS_COMMON * (~inside).sum() / (~now).sum()
            and 2 * taken[members[inside]].sum() < hits
        ):
            taken |= np.isin(search.review, search.review[members[inside]])
            yield _Theme(group.score, search.statements[members])


def _members(search: _Search, now: Mask, group: _Group) -> tuple[Ints, Points]:
    """Each review's nearest statement, down to where the period stands out most from the past."""
    alike = search.likeness_to(group)
    order = np.argsort(search.handicap - alike, kind="stable")
    order = order[alike[order] >= max(_LOOSEST, alike[group.statements].max() / 2.5)]
    order = order[np.sort(np.unique(search.review[order], return_index=True)[1])]
    sizes = np.arange(1, len(order) + 1)
    hits = now[search.review[order]].cumsum()
    chances = tail_chances(search.size, int(now.sum()), sizes)[sizes - 1, hits]
    members = order[: 1 + chances.argmin()] if len(order) else order
    return members, alike[members]


def _finding(
    venue: Venue, period: Period, topics: Topics, statements: Ints, p_value: float
) -> Finding:
    own = statements[period.now[venue.review_of[statements]]]
    rows, quotes = venue.statements[own], tuple(map(venue.quote, own))
    is_praise = np.median(rows["blame"]) < -1 and np.median(rows["praise"]) > 0
    # "It was worth the wait" may belong with complaints of waiting, but must not name them.
    in_tone = np.flatnonzero((rows["praise"] > rows["blame"]) == is_praise)
    naming = in_tone.tolist() or list(range(len(own)))
    texts = [quotes[place].text for place in naming]
    label = label_for(texts, rows["language"][naming].tolist(), topics)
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

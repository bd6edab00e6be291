"""Complaints that several venues have at once, and had less before. Described, and not tested."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from modeling.changes.records import STATEMENT, Statements
from modeling.changes.results import Quote, SharedTheme
from modeling.changes.topics import Points, Topics, to_the_others
from modeling.changes.venue import Mask, Period, Venue
from modeling.changes.wording import label_for
from modeling.common.arrays import Ints
from modeling.reader.reading import likeness

_CONCERNS_A_VENUE, _COMPLAINTS_WEIGHED = 12, 300
_EARLIER_TIMES = 4  # as many earlier reviews and concerns as the period's
_FEWEST_STEMS = 3  # "Very disappointing" is about nothing
_ECHO = 8  # log-odds, for each unit of likeness by which the period is nearer than the past
_UNRELATED, _NOTABLE_ENOUGH = 0.5, 2
_MOST_COMPARED, _MOST_SEEDS = 3000, 800
_NEAREST = 5
_ALIKE = (0.42, 0.55)  # each is tried
_FEWEST_VENUES = 3
_TIMES_AS_COMMON = 3


class _Concerns(NamedTuple):
    statements: bytes  # of the period
    weights: list[float]
    quotes: list[Quote]
    earlier: bytes  # the statements of the reviews just before it


def concerns_of(venue: Venue, period: Period) -> bytes:
    """For `shared_themes`. They can be kept for as long as records can."""
    period = period.with_latest(venue, _EARLIER_TIMES * int(period.now.sum()))
    now, before = _complaints(venue, period.now), _complaints(venue, period.before)
    # Notable, echoed by another of the period's reviews, and not heard before.
    rows, review = venue.statements[now], venue.review_of[now]
    vectors, earlier = rows["vector"], venue.statements[before]
    echo = likeness(vectors, vectors).max(1, initial=_UNRELATED, where=review[:, None] != review)
    heard = likeness(vectors, earlier["vector"]).max(1, initial=_UNRELATED)
    weights = rows["notable"].astype(float).clip(max=_NOTABLE_ENOUGH) + _ECHO * (echo - heard)
    best = np.argsort(-weights, kind="stable")[:_CONCERNS_A_VENUE]
    quotes = list(map(venue.quote, now[best]))
    sample = _thinned(earlier, _EARLIER_TIMES * _CONCERNS_A_VENUE).tobytes()
    concerns = _Concerns(rows[best].tobytes(), weights[best].tolist(), quotes, sample)
    return msgspec.msgpack.encode(concerns)


def _thinned(rows: Statements, most: int) -> Statements:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most), dtype=int)]


def _complaints(venue: Venue, reviews: Mask) -> Ints:
    rows = venue.statements
    said = np.flatnonzero(reviews[venue.review_of] & (rows["blame"] > 0) & (rows["notable"] > -1))
    said = said[rows["stems"][said, _FEWEST_STEMS - 1] > 0]
    return said[np.argsort(-rows["notable"][said], kind="stable")[:_COMPLAINTS_WEIGHED]]


def shared_themes(concerns: Mapping[str, bytes], most: int = 5) -> list[SharedTheme]:
    """From each venue's concerns, by any name for it. The one that rose most comes first."""
    names, decode = sorted(concerns), msgspec.msgpack.Decoder(_Concerns).decode
    venues = [decode(concerns[name]) for name in names]
    if sum(bool(one.quotes) for one in venues) < _FEWEST_VENUES:
        return []
    kept = np.argsort([-w for one in venues for w in one.weights], kind="stable")[:_MOST_COMPARED]
    every = [(name, quote) for name, one in zip(names, venues, strict=True) for quote in one.quotes]
    said = [every[place] for place in kept.tolist()]
    latest = np.frombuffer(b"".join(one.statements for one in venues), STATEMENT)[kept]
    earlier = np.frombuffer(b"".join(one.earlier for one in venues), STATEMENT)
    rows = np.concatenate((latest, _thinned(earlier, 2 * _MOST_COMPARED)))

    topics = Topics(rows)
    points = topics.points(rows)
    alike = _likeness_to_centres(points, len(said))
    near = np.concatenate([alike >= least for least in _ALIKE])
    hits, earlier_hits = (side.sum(axis=1) for side in np.split(near, [len(said)], axis=1))
    expected = (earlier_hits + 1) * len(said) / max(len(rows) - len(said), len(said))
    rise = hits * np.log(hits.clip(min=1) / expected) - hits + expected  # Poisson's deviance

    themes, taken = list[SharedTheme](), np.zeros(len(said), bool)
    risen = np.flatnonzero(hits >= _TIMES_AS_COMMON * expected)
    for group in risen[np.argsort(-rise[risen], kind="stable")]:
        members = np.flatnonzero(near[group, : len(said)])
        members = members[np.argsort(-alike[group % len(alike), members], kind="stable")]
        quotes = tuple(said[one] for one in members.tolist())
        if 4 * taken[members].sum() < len(members) and len(dict(quotes)) >= _FEWEST_VENUES:
            taken[members] = True
            texts = [quote.text for _, quote in quotes]
            label = label_for(texts, rows["language"][members].tolist(), topics)
            themes.append(SharedTheme(label.text, quotes))
        if len(themes) == most:
            break
    return themes


def _likeness_to_centres(points: Points, count: int) -> Points:
    """A row for each seed. It moves to the middle of its nearest among the first `count`."""
    nearest = min(_NEAREST, count)
    products = points[: min(count, _MOST_SEEDS)] @ points[:count].T
    around = np.argpartition(-products, nearest - 1, axis=1)[:, :nearest]
    centres = points[around].sum(axis=1)
    pull = centres @ points.T
    alike = pull / np.linalg.norm(centres, axis=1, keepdims=True).clip(min=1e-6)
    inner, lengths = np.take_along_axis(pull, around, 1), np.square(points[around]).sum(axis=2)
    np.put_along_axis(alike, around, to_the_others(inner, lengths, np.ones_like(inner)), 1)
    return alike

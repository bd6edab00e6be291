"""Complaints that several venues have at once, and had less before. Described, and not tested."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from modeling.changes.records import STATEMENT
from modeling.changes.results import Quote, SharedTheme
from modeling.changes.topics import Points, Topics, to_the_others
from modeling.changes.venue import Mask, Period, Venue
from modeling.changes.wording import label_for
from modeling.common.arrays import Floats, Ints
from modeling.reader.reading import likeness

_CONCERNS_A_VENUE, _COMPLAINTS_WEIGHED = 12, 300
_ECHO = 8  # log-odds, for each unit of likeness by which its own side is nearer than the other
_UNRELATED = 0.5
_MOST_COMPARED, _MOST_SEEDS = 6000, 800
_NEAREST = 5
_ALIKE = 0.55
_FEWEST_VENUES = 3
_TIMES_AS_COMMON = 2


class _Concerns(NamedTuple):
    """The period's, then those of as many reviews just before it."""

    statements: bytes
    weights: list[float]
    quotes: list[Quote]  # of the period's


def concerns_of(venue: Venue, period: Period) -> bytes:
    """For `shared_themes`. They can be kept for as long as records can."""
    period = period.with_latest(venue, int(period.now.sum()))
    now, before = _complaints(venue, period.now), _complaints(venue, period.before)
    (now, weights), (before, earlier) = (
        _weightiest(venue, now, before),
        _weightiest(venue, before, now),
    )
    statements = venue.statements[np.append(now, before)].tobytes()
    quotes = list(map(venue.quote, now))
    return msgspec.msgpack.encode(
        _Concerns(statements, [*weights.tolist(), *earlier.tolist()], quotes)
    )


def _complaints(venue: Venue, reviews: Mask) -> Ints:
    rows = venue.statements
    said = np.flatnonzero(reviews[venue.review_of] & (rows["blame"] > 0) & (rows["notable"] > -1))
    return said[np.argsort(-rows["notable"][said], kind="stable")[:_COMPLAINTS_WEIGHED]]


def _weightiest(venue: Venue, own: Ints, other: Ints) -> tuple[Ints, Floats]:
    """Notable, echoed by other reviews of their own side, and not by the other side."""
    vectors, review = venue.statements["vector"], venue.review_of[own]
    apart = review[:, None] != review
    echo = likeness(vectors[own], vectors[own]).max(axis=1, initial=_UNRELATED, where=apart)
    heard = likeness(vectors[own], vectors[other]).max(axis=1, initial=_UNRELATED)
    weights = venue.statements["notable"][own].astype(float).clip(max=2) + _ECHO * (echo - heard)
    best = np.argsort(-weights, kind="stable")[:_CONCERNS_A_VENUE]
    return own[best], weights[best]


def shared_themes(concerns: Mapping[str, bytes], most: int = 5) -> list[SharedTheme]:
    """From each venue's concerns, by any name for it. The one that rose most comes first."""
    names, decode = sorted(concerns), msgspec.msgpack.Decoder(_Concerns).decode
    venues = [decode(concerns[name]) for name in names]
    if sum(bool(one.quotes) for one in venues) < _FEWEST_VENUES:
        return []
    weights = np.array([weight for one in venues for weight in one.weights])
    kept = np.argsort(-weights, kind="stable")[:_MOST_COMPARED]
    rows = np.frombuffer(b"".join(one.statements for one in venues), STATEMENT)[kept]
    venue = np.arange(len(names)).repeat([len(one.weights) for one in venues])[kept]
    place = np.concatenate([np.arange(len(one.weights)) for one in venues])[kept]
    now = place < np.array([len(one.quotes) for one in venues])[venue]

    topics = Topics(rows)
    points = topics.points(rows)
    alike = _likeness_to_centres(points, np.flatnonzero(now))
    near = alike >= _ALIKE
    hits = near[:, now].sum(axis=1)
    expected = near[:, ~now].sum(axis=1) * now.sum() / max((~now).sum(), 1)
    rise = (hits - expected) / np.sqrt(hits + expected + 1)

    themes, taken = list[SharedTheme](), np.zeros(len(rows), bool)
    for centre in np.argsort(-rise, kind="stable"):
        members = np.flatnonzero(near[centre] & now)
        if (
            len(themes) < most
            and hits[centre] >= _TIMES_AS_COMMON * expected[centre]
            and 4 * taken[members].sum() < len(members)
            and len(set(venue[members].tolist())) >= _FEWEST_VENUES
        ):
            taken[members] = True
            members = members[np.argsort(-alike[centre, members], kind="stable")]
            said = [(names[venue[one]], venues[venue[one]].quotes[place[one]]) for one in members]
            texts = [quote.text for _, quote in said]
            label = label_for(texts, rows["language"][members].tolist(), topics)
            themes.append(SharedTheme(label.text, tuple(said)))
    return themes


def _likeness_to_centres(points: Points, own: Ints) -> Points:
    """A row for each seed among `own`, which moves to the middle of those nearest to it."""
    nearest = min(_NEAREST, len(own))
    products = points[own[:_MOST_SEEDS]] @ points[own].T
    around = own[np.argpartition(-products, nearest - 1, axis=1)[:, :nearest]]
    centres = points[around].sum(axis=1)
    pull = centres @ points.T
    alike = pull / np.linalg.norm(centres, axis=1, keepdims=True).clip(min=1e-6)
    inner, lengths = np.take_along_axis(pull, around, 1), np.square(points[around]).sum(axis=2)
    np.put_along_axis(alike, around, to_the_others(inner, lengths, np.ones_like(inner)), 1)
    return alike

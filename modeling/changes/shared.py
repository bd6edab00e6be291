"""Complaints that several venues have at once, and had less before.

Some venue always has a given complaint, so a group of similar ones is judged venue by venue: it is
new where those who make it are of the period, and the more so if there are two of them.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from modeling.changes.records import STATEMENT
from modeling.changes.results import Quote, SharedTheme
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
from modeling.common.arrays import Floats, Ints

_EARLIER_TIMES, _FEWEST_EARLIER = 4, 80  # as many reviews as the period's, or these
_CONCERNS, _COMPLAINTS_WEIGHED = 60, 600  # of a venue
_COMPLAINS = -1  # log-odds, of blame and of being notable
# A concern's weight: for its likeness to the nearest other review and to the next few, for each
# unit of log-odds of being notable, and for each e-fold of its review's complaints.
_ECHOED, _COMMON, _NOTABLE, _ONE_OF_MANY = 0.4, -0.8, 0.03, -0.1
_NEXT_FEW, _NOTABLE_ENOUGH = slice(2, 7), 2

_MOST_COMPARED, _MOST_SEEDS = 6000, 500
_CORE, _AROUND = 5, 48  # concerns that make a group's centre, and that may belong to it
_CROWDED, _LONG = 0.6, 0.06  # taken off a likeness, as for one venue's themes
_LOOSEST, _CLOSE = 0.3, 0.5  # a member's likeness: if its venue has several, and if not
_OF_THE_NEAREST = 0.55
# The chance that a theme is new at a venue, if several of its reviews raise it and if one does.
# The second kind of theme is thinly spread, and its evidence is marked down.
_IF_SEVERAL, _IF_ONE, _IF_ONE_AND_THIN, _THIN = 0.7, 0.05, 0.8, 1.5
_IN_THE_PERIOD = 0.9  # of the reviews that raise what is new
_MOST_FROM_A_VENUE = 2.7  # log-likelihood ratio, or one venue's own theme would do
_RISE_A_SEED = 1.2  # the likelihood ratio that a theme needs, for each group that was tried
_FEWEST_VENUES = 3

_CONCERN = np.dtype(
    [
        ("statement", STATEMENT),
        ("review", "<u4"),
        ("weight", "<f4"),
        ("length", "<f4"),  # the log of its review's complaints
        ("quote", "<i2"),  # a place among the quotes, or -1 if it is from before the period
    ]
)


class _Concerns(NamedTuple):
    rows: bytes
    quotes: list[Quote]
    share: float  # of the reviews, those of the period


def concerns_of(venue: Venue, period: Period) -> bytes:
    """For `shared_themes`. They are chosen with no regard to which reviews are the period's."""
    period = period.with_latest(venue, max(_EARLIER_TIMES * period.now.sum(), _FEWEST_EARLIER))
    reviews = venue.in_lots(period.now | period.before)
    said = venue.statements_of(reviews)
    rows = venue.statements[said]
    complains = np.minimum(rows["blame"], rows["notable"]) > _COMPLAINS
    said = said[complains & (rows["blame"] > rows["praise"])][:_COMPLAINTS_WEIGHED]
    said = said[vagueness(venue.statements[said]) < VAGUE]

    concerns = np.zeros(len(said), _CONCERN)
    concerns["statement"], concerns["review"] = venue.statements[said], venue.review_of[said]
    concerns["length"] = np.log(np.bincount(concerns["review"])[concerns["review"]])
    concerns["weight"] = _weights(concerns) if len(said) else 0
    best = np.argsort(-concerns["weight"], kind="stable")[:_CONCERNS]
    concerns, now = concerns[best], period.now[concerns["review"][best]]
    concerns["quote"] = np.where(now, now.cumsum() - 1, -1)
    quotes = list(map(venue.quote, said[best[now]]))
    share = float(period.now.sum() / max(len(reviews), 1))
    return msgspec.msgpack.encode(_Concerns(concerns.tobytes(), quotes, share))


def _weights(concerns: NDArray[np.void]) -> Points:
    points, review = points_of(concerns["statement"]), concerns["review"]
    nearest = -np.sort(-(points @ points.T) * (review[:, None] != review), axis=1)
    return (
        _ECHOED * nearest[:, 0]
        + _COMMON * nearest[:, _NEXT_FEW].sum(axis=1) / (_NEXT_FEW.stop - _NEXT_FEW.start)
        + _NOTABLE * concerns["statement"]["notable"].clip(max=_NOTABLE_ENOUGH)
        + _ONE_OF_MANY * concerns["length"]
    )


def shared_themes(concerns: Mapping[str, bytes], most: int = 5) -> list[SharedTheme]:
    """From each venue's concerns, by any name for it. The one that rose most comes first."""
    names, decode = sorted(concerns), msgspec.msgpack.Decoder(_Concerns).decode
    venues = [decode(concerns[name]) for name in names]
    rows = np.frombuffer(b"".join(one.rows for one in venues), _CONCERN)
    venue = np.arange(len(venues)).repeat([len(one.rows) // _CONCERN.itemsize for one in venues])
    kept = np.argsort(-rows["weight"], kind="stable")[:_MOST_COMPARED]
    rows, venue = rows[kept], venue[kept]
    if len(set(venue[rows["quote"] >= 0])) < _FEWEST_VENUES:
        return []

    themes, taken = list[SharedTheme](), np.zeros(len(rows), bool)
    for members in _risen(rows, venue, np.array([one.share for one in venues])[venue]):
        own = zip(venue[members].tolist(), rows["quote"][members].tolist(), strict=True)
        quotes = tuple((names[number], venues[number].quotes[place]) for number, place in own)
        if 4 * taken[members].sum() < len(members) and len(dict(quotes)) >= _FEWEST_VENUES:
            taken[members] = True
            texts, statements = [quote.text for _, quote in quotes], rows["statement"]
            label = label_for(texts, statements["language"][members].tolist(), statements)
            themes.append(SharedTheme(label.text, quotes))
        if len(themes) == most:
            break
    return themes


def _risen(rows: NDArray[np.void], venue: Ints, share: Floats) -> Iterator[Ints]:
    """The period's members of each group, most typical first."""
    points, now = points_of(rows["statement"]), rows["quote"] >= 0
    latest = np.flatnonzero(now)
    products = points @ points[latest[:_MOST_SEEDS]].T
    handicap = _CROWDED * crowding(products) + _LONG * rows["length"]
    core = latest[highest(products[latest].T - handicap[latest], _CORE)]
    alike = likeness_to_groups(points, core, np.ones(core.shape, np.float32))
    near = in_order(alike - handicap, _AROUND)
    alike, first = (
        np.take_along_axis(alike, near, 1),
        is_first((venue << 32 | rows["review"])[near]),
    )
    now, venue = now[near], venue[near]
    ratio = np.log(np.where(now, _IN_THE_PERIOD, 1 - _IN_THE_PERIOD))
    ratio -= np.log(np.where(now, share[near], 1 - share[near]))
    together = (venue[:, :, None] == venue[:, None]) & first[:, None]

    clustered = _rises(ratio, together, first & (alike >= _LOOSEST), _IF_ONE)
    thin = _rises(ratio, together, first & (alike >= _CLOSE), _IF_ONE_AND_THIN) - _THIN
    rises = np.maximum(clustered, thin)
    best = rises.max(axis=1).round(3)
    clear = np.count_nonzero(best >= np.log(_RISE_A_SEED * len(best)))
    for group in np.argsort(-best, kind="stable")[:clear]:
        members = first[group] & now[group]
        members &= alike[group] >= max(_LOOSEST, _OF_THE_NEAREST * alike[group].max())
        members[1 + rises[group].argmax() :] = False
        echoed = together[group][:, members].sum(axis=1) > 1
        yield near[group, members & (echoed | (alike[group] >= _CLOSE))]


def _rises(ratio: Floats, together: Mask, counts: Mask, if_one: float) -> Floats:
    """Each group's evidence, as far as each of its members. A venue's is a mixture's."""

    def evidence(ratio: Floats, reviews: Ints) -> Floats:
        chance = np.where(reviews > 1, _IF_SEVERAL, if_one)
        return np.log1p(chance * np.expm1(ratio)).clip(max=_MOST_FROM_A_VENUE)

    nearer = together & counts[:, None] & np.tri(ratio.shape[1], k=-1, dtype=bool)
    so_far, others = np.einsum("gij,gj->gi", nearer, ratio), nearer.sum(axis=2)
    steps = evidence(so_far + ratio, others + 1) - evidence(so_far, others)
    return (steps * counts).cumsum(axis=1)

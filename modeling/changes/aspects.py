"""How a venue's food, service and so on are judged, and which of them moved."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modeling.changes.charts import chart_of
from modeling.changes.exact import fisher
from modeling.changes.results import Finding, Quote, Standing, Verdict
from modeling.changes.venue import Mask, Period, Venue
from modeling.reader.answers import ASPECTS

# "general" is left to the stars.
ASPECT_LABELS = {
    "food": "Food",
    "drink": "Drinks",
    "product": "Products",
    "service": "Service",
    "cleanliness": "Cleanliness",
    "price": "Prices",
    "waiting": "Waiting times",
    "room": "Rooms",
    "location": "Location",
    "ambience": "Atmosphere",
    "amenities": "Facilities",
}

LEVEL = 0.01
_FEWEST_REVIEWS = 3  # behind a change
_FEWEST_JUDGING = 6  # for an aspect to be looked at
_LEAST_MOVE = 0.1
_QUOTES = 3
_CLEAR_TONE = 1  # log-odds
_READABLE_LENGTH = 60

_Z = 1.645  # each end of a share's interval is a one-sided 95% bound
_MIXED = 0.2  # the least share of each side


class _Judged(NamedTuple):
    """An aspect's statements and reviews. A review takes the side of most of its statements."""

    aspect: str
    praise: Mask
    complaints: Mask
    praised: Mask
    criticised: Mask


def _judged(venue: Venue) -> Iterator[_Judged]:
    sides = [np.ascontiguousarray(venue.statements[side]) for side in ("praised", "criticised")]
    for aspect in ASPECT_LABELS:
        praise, complaints = ((side & (1 << ASPECTS.index(aspect))) > 0 for side in sides)
        good, bad = (
            np.bincount(venue.review_of[said], minlength=len(venue))
            for said in (praise, complaints)
        )
        yield _Judged(aspect, praise, complaints, good > bad, (bad >= good) & (bad > 0))


def _quotes(venue: Venue, judged: _Judged, among: Mask, *, favourable: bool) -> tuple[Quote, ...]:
    """Short, of one mind, and about this aspect alone."""
    said = judged.praise & ~judged.complaints if favourable else judged.complaints & ~judged.praise
    reviews = among & (judged.praised if favourable else judged.criticised)
    places = np.flatnonzero(said & reviews[venue.review_of])
    rows = venue.statements[places]
    praise, blame = rows["praise"].astype(float), rows["blame"].astype(float)
    tone, opposite = (praise, blame) if favourable else (blame, praise)
    merit = (
        tone.clip(max=3)
        - opposite.clip(min=-2)
        - np.bitwise_count(rows["praised"] | rows["criticised"])
        - 2 * np.abs(np.log((rows["end"] - rows["start"]) / _READABLE_LENGTH))
    )
    clear = (tone > 0) & (tone > opposite + _CLEAR_TONE)
    return tuple(map(venue.quote, venue.best_of_each(places[clear], merit[clear])[:_QUOTES]))


def aspect_standings(venue: Venue, among: Mask | None = None) -> list[Standing]:
    """Each aspect that these reviews judge, the most judged first."""
    among = venue.is_read if among is None else among
    standings = []
    for judged in _judged(venue):
        good, bad = int((judged.praised & among).sum()), int((judged.criticised & among).sum())
        if good + bad:
            standings.append(
                Standing(
                    judged.aspect,
                    ASPECT_LABELS[judged.aspect],
                    good,
                    bad,
                    _verdict(good, bad),
                    f"Praised in {good:,} and criticised in {bad:,}.",
                    _quotes(venue, judged, among, favourable=True) if good else (),
                    _quotes(venue, judged, among, favourable=False) if bad else (),
                )
            )
    return sorted(standings, key=lambda one: -one.praised - one.criticised)


def _verdict(good: int, bad: int) -> Verdict:
    """By Wilson's interval for the share that praise it."""
    total = good + bad
    if total < _FEWEST_JUDGING:
        return ""
    centre = (good + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * (good * bad / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    if centre + margin < 0.5:
        return "criticised"
    if centre - margin > 0.5 and good >= 2 * bad:
        return "praised"
    return "mixed" if centre - margin > _MIXED and centre + margin < 1 - _MIXED else ""


def find_aspects(venue: Venue, period: Period) -> list[Finding]:
    period = period.among(venue.is_read)
    if not (period.now.any() and period.before.any()):
        return []
    pooled = period.now | period.before
    looked_at = [
        judged
        for judged in _judged(venue)
        if ((judged.praised | judged.criticised) & pooled).sum() >= _FEWEST_JUDGING
    ]
    moves = (_move(venue, period, judged, looks=2 * len(looked_at)) for judged in looked_at)
    return sorted(filter(None, moves), key=lambda finding: finding.p_value or 0)


def _move(venue: Venue, period: Period, judged: _Judged, *, looks: int) -> Finding | None:
    """Worse is more complaints among all reviews, and better is more praise among those judging.

    Longer reviews alone would bring more of both, so praise must not have kept up with complaints.
    """
    judging = period.among(judged.praised | judged.criticised)
    blame_rise, praise_rise = (
        _share(side, period.now) - _share(side, period.before)
        for side in (judged.criticised, judged.praised)
    )
    worse = blame_rise > 0
    side, counted = (judged.criticised, period) if worse else (judged.praised, judging)
    now, before = _share(side, counted.now), _share(side, counted.before)
    hits, earlier = int((side & counted.now).sum()), int((side & counted.before).sum())
    if hits < _FEWEST_REVIEWS or now - before < _LEAST_MOVE:
        return None
    if worse and praise_rise > blame_rise / 2:
        return None
    total, earlier_total = int(counted.now.sum()), int(counted.before.sum())
    if (p_value := looks * fisher(hits, total, earlier, earlier_total)) > LEVEL:
        return None

    name = ASPECT_LABELS[judged.aspect].lower()
    claim = f"criticise the {name}" if worse else f"that judge the {name} give praise"
    return Finding(
        "aspect",
        judged.aspect,
        f"More {'complaints about' if worse else 'praise for'} the {name}",
        "worse" if worse else "better",
        f"{hits:,} of {total:,} reviews {claim} ({now:.0%}), "
        f"against {earlier or 'none'} of {earlier_total:,} before ({before:.0%}).",
        tuple(venue.ids[side & period.now].tolist()),
        _quotes(venue, judged, period.now, favourable=not worse),
        chart_of(
            venue, counted, side, f"Reviews that {'criticise' if worse else 'praise'} it", "share"
        ),
        before,
        now,
        p_value,
    )


def _share(reviews: Mask, among: Mask) -> float:
    return float((reviews & among).sum() / max(among.sum(), 1))

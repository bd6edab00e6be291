"""Complaints that several venues have at once. They are described, and not tested."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from modeling.changes.records import STATEMENT
from modeling.changes.results import Quote, SharedTheme
from modeling.changes.venue import Period, Venue
from modeling.changes.wording import shared_words
from modeling.reader.reading import likeness

_CONCERNS_A_VENUE = 12
_MOST_COMPARED = 3000
_ALIKE = 0.75
_FEWEST_VENUES = 3


class _Concern(NamedTuple):
    quote: Quote
    statement: bytes


def concerns_of(venue: Venue, period: Period) -> bytes:
    """The period's most notable complaints, for `shared_themes`. Keep them as records are kept."""
    rows = venue.statements
    said = np.flatnonzero(period.now[venue.review_of] & (rows["blame"] > 0) & (rows["notable"] > 0))
    best = venue.best_of_each(said, rows["notable"][said])[:_CONCERNS_A_VENUE]
    return msgspec.msgpack.encode([_Concern(venue.quote(one), rows[one].tobytes()) for one in best])


def shared_themes(concerns: Mapping[str, bytes], most: int = 5) -> list[SharedTheme]:
    """From each venue's concerns, by any name for it. The most widespread comes first."""
    decode = msgspec.msgpack.Decoder(list[_Concern]).decode
    said = [(name, one) for name in sorted(concerns) for one in decode(concerns[name])]
    rows = np.frombuffer(b"".join(one.statement for _, one in said), STATEMENT)
    kept = np.argsort(-rows["notable"], kind="stable")[:_MOST_COMPARED]
    alike = likeness(rows["vector"][kept], rows["vector"][kept])
    near, themes = alike >= _ALIKE, list[SharedTheme]()
    while len(themes) < most and near.any():
        seed = near.sum(axis=1).argmax()
        members = np.flatnonzero(near[seed])
        near[members], near[:, members] = False, False
        places = kept[members[np.argsort(-alike[seed, members], kind="stable")]].tolist()
        quotes = tuple((said[place][0], said[place][1].quote) for place in places)
        if len(members) < _FEWEST_VENUES:
            break
        if len({name for name, _ in quotes}) >= _FEWEST_VENUES:
            words = shared_words([(said[p][1].quote.text, rows["language"][p]) for p in places])
            themes.append(SharedTheme(", ".join(words).capitalize() or quotes[0][1].text, quotes))
    return sorted(themes, key=lambda theme: -len(theme.venues))

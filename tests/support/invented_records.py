"""Venues whose records are written directly, for tests of what is done with them."""

from datetime import date, timedelta

import numpy as np

from modeling.changes.records import STATEMENT
from modeling.changes.venue import Period, ReadReview, Venue
from modeling.changes.wording import stems_in
from modeling.reader.answers import ASPECTS, INCIDENTS

FIRST_DAY = date(2023, 1, 1)


class Writer:
    """Statements of one topic lie around one direction. Those of none go anywhere."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)

    def says(
        self, text="Something.", topic=None, *, praised=(), criticised=(), incident="", **odds
    ):
        vector = self.random.normal(size=64)
        if topic is not None:
            vector = 0.35 * vector + np.random.default_rng([1, topic]).normal(size=64)
        row = np.zeros(1, STATEMENT)
        row["end"], row["vector"] = len(text), 127 * vector / np.linalg.norm(vector)
        row["incident"] = (incident and 1 + INCIDENTS.index(incident)) or 0
        stems = list(stems_in(text, 0))
        row["stems"][0, : len(stems)] = stems
        for side, aspects in (("praised", praised), ("criticised", criticised)):
            row[side] = sum(1 << ASPECTS.index(aspect) for aspect in aspects)
        for name, value in ({"notable": 1, "praise": -4, "blame": 4} | odds).items():
            row[name] = value
        return text, row.tobytes()

    def praises(self, text="Lovely.", topic=None, **more):
        routine = {"notable": -4, "praise": 4, "blame": -4, "striking": -4}
        return self.says(text, topic, **routine | more)

    def gripes(self, count, topics=12):
        return [self.says(topic=100 + int(one)) for one in self.random.integers(topics, size=count)]


def venue_of(before, now, stars=None, dated=True):
    """Ids count from 0, and reviews come three days apart."""
    said = [*before, *now]
    venue = Venue(
        ReadReview(
            number,
            *one,
            FIRST_DAY + timedelta(3 * number) if dated else None,
            stars and stars[number],
        )
        for number, one in enumerate(said)
    )
    return venue, Period.of(venue, range(len(before), len(said)))

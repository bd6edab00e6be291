"""Short lists for an owner to read: the period's best praise, and any list less its repeats."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from modeling.changes.results import Quote
from modeling.changes.venue import Mask, Venue
from modeling.reader.reading import likeness

_SAME_POINT = 0.75  # the likeness of two sentences
_CLEAR_PRAISE, _NO_BLAME, _STRIKING = 1.5, -2.5, -0.5  # log-odds
_UNCLEAR, _MOST_UNCLEAR = 2, 1.2  # what each unit short of clear praise costs, and how many may be
_FEWEST_STEMS = 5  # "They went above and beyond" does not say how
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 40, 300
_GOOD_STARS = 4


def good_news(venue: Venue, among: Mask, most: int = 3) -> list[Quote]:
    """The praise in these reviews that is most striking. There may be none."""
    rows = venue.statements
    length = rows["end"] - rows["start"]
    happy = among & ~venue.having(rows["incident"] > 0) & ~(venue.stars < _GOOD_STARS)
    # A good deed is often told plainly, and with the trouble that called for it.
    unclear = np.maximum(_CLEAR_PRAISE - rows["praise"], rows["blame"] - _NO_BLAME).clip(min=0)
    merit = rows["striking"] - _UNCLEAR * unclear
    praise = np.flatnonzero(
        happy[venue.review_of]
        & (unclear <= _MOST_UNCLEAR)
        & (rows["criticised"] == 0)
        & (merit >= _STRIKING)
        & (rows["stems"][:, _FEWEST_STEMS - 1] > 0)
        & (length >= _FEWEST_CHARACTERS)
        & (length <= _MOST_CHARACTERS)
    )
    best = venue.best_of_each(praise, merit[praise]).tolist()
    return [venue.quote(best[place]) for place in islice(_fresh(venue, best), most)]


def without_repeats(
    venue: Venue, quotes: Iterable[Quote], said: Iterable[Quote] = ()
) -> list[Quote]:
    """The quotes, in order, less those that repeat an earlier one or what is `said` already.

    Only a quote's review and offsets count. Offsets of 0 and 0 stand for the whole review.
    """
    said = list(said)
    every = [*said, *quotes]
    place_of = {review: place for place, review in enumerate(venue.ids.tolist())}
    statements = [_statement(venue, place_of[quote.review], quote) for quote in every]
    kept = (every[place] for place in _fresh(venue, statements, given=len(said)))
    shown = {quote.review for quote in said}
    return [quote for quote in kept if quote.review not in shown]


def _statement(venue: Venue, review: int, quote: Quote) -> int | None:
    first, last = venue.offsets[review : review + 2].tolist()
    rows = venue.statements[first:last]
    inside = np.flatnonzero((rows["end"] > quote.start) & (rows["start"] < (quote.end or np.inf)))
    return first + int(inside[rows["notable"][inside].argmax()]) if len(inside) else None


def _fresh(venue: Venue, statements: Iterable[int | None], given: int = 0) -> Iterator[int]:
    """The places of those that are unlike any kept before. The first `given` are all kept."""
    vectors, kept = venue.statements["vector"], list[int]()
    for place, statement in enumerate(statements):
        if statement is not None:
            repeats = (likeness(vectors[[statement]], vectors[kept]) >= _SAME_POINT).any()
            if repeats and place >= given:
                continue
            kept.append(statement)
        yield place

"""Reads every opinion of a venue's items, then pools and quotes them."""

from collections.abc import Callable, Iterator

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.items.base import ItemContext, ItemScores, VenueItems
from modeling.items.opinion.clauses import sentences_of
from modeling.items.opinion.model import Model
from modeling.items.opinion.passages import Passages
from modeling.items.opinion.pooling import (
    BEST,
    NEUTRAL,
    one_each,
    shrunk_means,
    without_lone_winners,
)
from modeling.items.opinion.quotes import Candidate, choose_quotes
from modeling.items.opinion.tone import tones_of

# A clause with a fainter tone, such as "we ordered the naan", is no opinion.
FAINTEST_TONE = 0.2
_REVIEWS_SEARCHED_FOR_QUOTES = 12  # each way, for each item
_STARS_FOR, _STARS_AGAINST = 4.0, 3.5


def score_items(context: ItemContext, model: Model) -> list[ItemScores]:
    total = max(sum(len(venue.reviews) for venue in context.venues), 1)
    done = 0

    def advance(reviews: int) -> None:
        nonlocal done
        done += reviews
        context.on_progress("Reading opinions", done / total)

    advance(0)
    return [_score_venue(venue, model, advance) for venue in context.venues]


def _score_venue(venue: VenueItems, model: Model, advance: Callable[[int], None]) -> ItemScores:
    passages = Passages(venue)
    person = _people(venue)
    stars = np.full(len(venue.reviews), np.nan)
    said: list[list[Candidate]] = [[] for _ in venue.items]
    for batch in passages.batches():
        if whole := [review for review in batch if venue.subject[review] >= 0]:
            stars[whole] = model.stars([passages.whole(review) for review in whole])
        found = [passage for review in batch for passage in passages.in_passing(review)]
        tones = tones_of([passage.clause for passage in found])
        for (review, item, clause), tone in zip(found, tones.tolist(), strict=True):
            if abs(tone) >= FAINTEST_TONE:
                said[item].append(Candidate(review, person[review], clause, tone))
        advance(len(batch))

    judged, value = _opinions(venue, person, stars, said)
    score, low, high = shrunk_means(judged, value, len(venue.items))
    score = without_lone_winners(score, np.bincount(judged, minlength=len(score)))
    quotes = []
    for item, in_passing in enumerate(said):
        own = np.flatnonzero((venue.subject == item) & ~np.isnan(stars))
        sentences = _telling_sentences(passages, own, stars, person)
        quotes.append(choose_quotes([*in_passing, *sentences], venue.reviews))
        if len(own):
            advance(0)
    return ItemScores(score, np.minimum(low, score), high, quotes)


def _people(venue: VenueItems) -> Ints:
    """A number for each review's author. A review with no user id has an author of its own."""
    first_by: dict[str | int, int] = {}
    authors = [first_by.setdefault(r.user_id or n, n) for n, r in enumerate(venue.reviews)]
    return np.array(authors, np.int64)


def _opinions(
    venue: VenueItems, person: Ints, stars: Floats, said: list[list[Candidate]]
) -> tuple[Ints, Floats]:
    """The item and the value, from 1 to 5, of each person's opinion of each item."""
    whole = ~np.isnan(stars)
    item = np.repeat(np.arange(len(said)), list(map(len, said)))
    speaker = np.array([one.person for own in said for one in own], np.int64)
    tone = np.array([one.tone for own in said for one in own])
    return one_each(
        np.concatenate((venue.subject[whole], item)),
        np.concatenate((person[whole], speaker)),
        np.concatenate((stars[whole], NEUTRAL + (BEST - NEUTRAL) * tone)),
    )


def _telling_sentences(
    passages: Passages, reviews: Ints, stars: Floats, person: Ints
) -> Iterator[Candidate]:
    """From an item's warmest and coldest reviews, the sentences that lean as their review does."""
    rising = reviews[np.argsort(stars[reviews], kind="stable")]
    coldest = rising[stars[rising] < _STARS_AGAINST][:_REVIEWS_SEARCHED_FOR_QUOTES]
    warmest = rising[stars[rising] > _STARS_FOR][-_REVIEWS_SEARCHED_FOR_QUOTES:]
    found = [
        (review, sentence)
        for review in [*coldest.tolist(), *warmest.tolist()]
        for sentence in sentences_of(passages.venue.reviews[review].text, passages.names_in(review))
        if not any(sentence.start <= at < sentence.end for at, _ in passages.other_names_in(review))
    ]
    tones = tones_of([sentence for _, sentence in found])
    for (review, sentence), tone in zip(found, tones.tolist(), strict=True):
        if (tone > 0) == (stars[review] > _STARS_FOR):
            yield Candidate(review, person[review], sentence, tone)

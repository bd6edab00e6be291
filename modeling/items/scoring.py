"""Gathers the opinions of a venue's items, then pools and quotes them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.common.progress import Progress
from modeling.items import quotes
from modeling.items.base import ItemScores, Quote, VenueItems
from modeling.items.pooling import BEST, NEUTRAL, one_each, shrunk_means, without_lone_winners
from modeling.items.quotes import Candidate
from modeling.reader import answers as column
from modeling.reader.reading import Depth, Reader, Readings
from modeling.text.sentences import sentence_spans

# A venue's reviews of items share this many characters, but each has its opening read. Openings
# say nearly as much of an item as whole reviews do, and more than a sample of those.
_CHARACTERS_A_VENUE, _OPENING = 300_000, 250
_TRIED_EACH_WAY = 4  # candidates for an item's quotes
_STARS_FOR, _STARS_AGAINST = 4.0, 3.5


def score_venue(venue: VenueItems, reader: Reader, on_progress: Progress) -> ItemScores:
    person = _people(venue)
    reviews, texts = _openings(venue)
    readings = reader.read(texts, Depth.SKIM, lambda step, share: on_progress(step, share / 2))
    sizes = np.diff(readings.offsets)
    text_of = np.arange(len(texts)).repeat(sizes)
    weight = 1 + (np.diff(text_of, prepend=-1) > 0)  # the first sentence is often the verdict
    stars = np.bincount(text_of, weight * readings.answers[:, column.STARS], len(texts))
    stars = column.USUAL_STARS + stars / (sizes + 1)
    judged = reviews[sizes > 0]

    mentions = venue.mentions
    said = ~np.isnan(mentions.leaning) & (mentions.item != venue.subject[mentions.review])
    item, value = one_each(
        np.concatenate((venue.subject[judged], mentions.item[said])),
        person[np.concatenate((judged, mentions.review[said]))],
        np.concatenate((stars[sizes > 0], NEUTRAL + (BEST - NEUTRAL) * mentions.leaning[said])),
    )
    score, low, high = shrunk_means(item, value, len(venue.items))
    score = without_lone_winners(score, np.bincount(item, minlength=len(score)))

    on_progress("", 0.5)
    tried = [
        *_around_mentions(venue, np.flatnonzero(said & mentions.outright), person),
        *_telling_sentences(venue, readings, reviews[text_of], stars[text_of], person),
    ]
    of_item: list[list[tuple[float, Candidate]]] = [[] for _ in venue.items]
    for clear, candidate in zip(quotes.clearness(tried, reader), tried, strict=True):
        of_item[candidate.item].append((clear, candidate))
    return ItemScores(score, np.minimum(low, score), high, list(map(quotes.choose_quotes, of_item)))


def _people(venue: VenueItems) -> Ints:
    """A number for each review's author. A review with no user id has an author of its own."""
    first_by: dict[str | int, int] = {}
    authors = [first_by.setdefault(r.user_id or n, n) for n, r in enumerate(venue.reviews)]
    return np.array(authors, np.int64)


def _openings(venue: VenueItems) -> tuple[Ints, list[str]]:
    """The reviews that are of an item, and the whole sentences that each begins with."""
    reviews = np.flatnonzero(venue.subject >= 0)
    share = max(_CHARACTERS_A_VENUE // max(len(reviews), 1), _OPENING)

    def opening(text: str) -> str:
        if len(text) <= share:
            return text
        whole = sentence_spans(text[:share])[:-1]
        return text[: whole[-1][1] if whole else share]

    return reviews, [opening(venue.reviews[review].text) for review in reviews.tolist()]


def _around_mentions(venue: VenueItems, said: Ints, person: Ints) -> Iterator[Candidate]:
    """From the clearest mentions of each item, one a person."""
    found = venue.mentions
    clear = said[np.abs(found.leaning[said]) >= quotes.CLEAR_LEANING]
    people: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)
    tried: set[tuple[int, str]] = set()
    sentences: dict[int, list[tuple[int, int]]] = {}
    for place in clear[np.argsort(-np.abs(found.leaning[clear]), kind="stable")].tolist():
        review, item = int(found.review[place]), int(found.item[place])
        favourable, text = bool(found.leaning[place] > 0), venue.reviews[review].text
        heard = people[item, favourable]
        if len(heard) < _TRIED_EACH_WAY and person[review] not in heard:
            if review not in sentences:
                sentences[review] = sentence_spans(text)
            name = int(found.start[place]), int(found.end[place])
            for start, end in quotes.spans_around(text, sentences[review], name):
                if (item, text[start:end]) in tried:
                    continue
                tried.add((item, text[start:end]))
                heard.add(person[review])
                quote, within = (
                    Quote(review, start, end, favourable),
                    (name[0] - start, name[1] - start),
                )
                yield Candidate(item, quote, person[review], text[start:end], within)


def _telling_sentences(
    venue: VenueItems, readings: Readings, review: Ints, stars: Floats, person: Ints
) -> Iterator[Candidate]:
    """Of reviews of an item, the skimmed sentences that lean most as their review does."""
    mentions, subject = venue.mentions, venue.subject[review]
    names_another = mentions.review[mentions.item != venue.subject[mentions.review]]
    alone = ~np.isin(review, names_another)
    tone = readings.answers[:, column.PRAISE] - readings.answers[:, column.BLAME]

    def candidates(places: Ints, favourable: bool) -> Iterator[Candidate]:
        tried = set()
        for at in places:
            own, start, end = int(review[at]), int(readings.start[at]), int(readings.end[at])
            text = venue.reviews[own].text[start:end]
            if text not in tried and quotes.is_quotable(text):
                tried.add(text)
                quote = Quote(own, start, end, favourable)
                yield Candidate(int(subject[at]), quote, person[own], text, None)

    for favourable, leans in ((True, stars > _STARS_FOR), (False, stars < _STARS_AGAINST)):
        places = np.flatnonzero(alone & leans & ((tone > 0) == favourable))
        places = places[np.lexsort((-np.abs(tone[places]), subject[places]))]
        for of_item in np.split(places, np.flatnonzero(np.diff(subject[places])) + 1):
            yield from islice(candidates(of_item, favourable), _TRIED_EACH_WAY)

"""A venue's co-occurrence network: which items and word stems occur near each other."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, count

import numpy as np

from modeling.common.arrays import Floats, Ints
from modeling.common.errors import SchemeUnavailableError
from modeling.common.phrasing import counted
from modeling.items.base import ItemContext, VenueItems
from modeling.text.language import ENGLISH, stop_words_for
from modeling.text.words import rough_pieces, stemmer, words_in

_REVIEWS_BETWEEN_REPORTS = 2000


@dataclass(frozen=True)
class Network:
    """Vertices are the venue's items, in its order, and then the stems."""

    item_count: int
    stems: list[str]  # sorted
    counts: Ints  # how often each vertex occurs
    first: Ints  # each edge once, with first < second
    second: Ints
    weight: Ints
    language: str = ENGLISH  # of the stems

    @property
    def degrees(self) -> Floats:
        return self.weight_to(np.arange(len(self.counts)))

    def weight_to(self, vertices: Ints) -> Floats:
        """For every vertex, the total weight of its edges to these."""
        total = np.zeros(len(self.counts))
        for end, other in ((self.first, self.second), (self.second, self.first)):
            total += np.bincount(end, self.weight * np.isin(other, vertices), len(total))
        return total

    @property
    def linked_items(self) -> Ints:
        """The items that have a neighbour."""
        return np.flatnonzero(self.degrees[: self.item_count])

    def vertices_of(self, words: frozenset[str]) -> Ints:
        """The vertices that share a stem with any of these words."""
        return self.item_count + np.flatnonzero(is_stem_of(self.stems, words, self.language))


def is_stem_of(stems: list[str], words: frozenset[str], language: str) -> list[bool]:
    wanted = _stems_of(words, language)
    return [stem in wanted for stem in stems]


# By the venue's id(), since a venue cannot be hashed. An entry goes when its venue does.
_built: dict[tuple[int, int, int], Network] = {}


def networks_of(context: ItemContext, share: float = 1.0) -> list[Network]:
    """One for each venue, built only once. Progress runs from 0 to `share`."""
    window, min_count = context.settings.window, context.settings.min_count
    total, done = max(sum(len(venue.reviews) for venue in context.venues), 1), 0

    def report(read: int) -> None:
        context.on_progress("Counting words that occur together", share * (done + read) / total)

    networks = []
    for venue in context.venues:
        key = id(venue), window, min_count
        if key not in _built:
            _built[key] = build_network(venue, window, min_count, report)
            weakref.finalize(venue, _built.pop, key, None)
        networks.append(_built[key])
        done += len(venue.reviews)
    return networks


def find_words(
    networks: list[Network], words: frozenset[str], kind: str, min_count: int
) -> list[Ints]:
    """Each network's vertices for these words, provided that some venue can be ranked by them."""
    found = [network.vertices_of(words) for network in networks]
    if not any(map(len, found)):
        raise SchemeUnavailableError(
            f"no {kind} is seen at least {counted(min_count, 'time')} in any venue's reviews. "
            + ("Lower the minimum count." if min_count > 1 else "Add reviews.")
        )
    if not any(len(v) and len(n.linked_items) for n, v in zip(networks, found, strict=True)):
        raise SchemeUnavailableError(
            f"no venue has both a frequent {kind} and an item named among other words."
        )
    return found


def build_network(
    venue: VenueItems,
    window: int,
    min_count: int,
    on_reviews: Callable[[int], None] = lambda read: None,
) -> Network:
    stems, tokens, review = vertex_tokens(venue, min_count, on_reviews)
    size = len(venue.items) + len(stems)
    pairs = []
    for gap in range(1, window + 1):
        left, right = tokens[:-gap], tokens[gap:]
        joined = (review[:-gap] == review[gap:]) & (left != right)
        pairs.append((np.minimum(left, right) * size + np.maximum(left, right))[joined])
    edges, weight = np.unique(np.concatenate(pairs), return_counts=True)
    first, second = np.divmod(edges, size)
    counts = np.bincount(tokens, minlength=size)
    return Network(len(venue.items), stems, counts, first, second, weight, venue.language)


def vertex_tokens(
    venue: VenueItems, min_count: int, on_reviews: Callable[[int], None] = lambda read: None
) -> tuple[list[str], Ints, Ints]:
    """The frequent stems, the reviews end to end as vertices, and the review that each is in."""
    stems, tokens, review = _tokenise(venue, on_reviews)
    counts = np.bincount(tokens, minlength=len(venue.items))
    frequent = sorted(stem for stem, number in stems.items() if counts[number] >= min_count)
    kept = [*range(len(venue.items)), *map(stems.__getitem__, frequent)]
    vertex = np.full(len(counts), -1)
    vertex[kept] = np.arange(len(kept))
    known = vertex[tokens] >= 0
    return frequent, vertex[tokens[known]], review[known]


def _tokenise(
    venue: VenueItems, on_reviews: Callable[[int], None]
) -> tuple[dict[str, int], Ints, Ints]:
    """Each stem's number, which follow the items', then the tokens and each token's review."""
    stems_of = stemmer(venue.language)
    stop_words = stop_words_for([review.text for review in venue.reviews])
    numbers: defaultdict[str, int] = defaultdict(count(len(venue.items)).__next__)

    @cache
    def numbers_in(piece: bytes) -> list[int]:
        words = [word for word in words_in(piece.decode()) if word not in stop_words]
        return [numbers[stem] for stem in stems_of(words)]

    def tokens_in(text: str) -> Iterator[int]:
        return chain.from_iterable(map(numbers_in, rough_pieces([text])))

    named = venue.named_items()
    tokens: list[int] = []
    lengths = []
    for place, review in enumerate(venue.reviews):
        if place % _REVIEWS_BETWEEN_REPORTS == 0:
            on_reviews(place)
        before, cursor = len(tokens), 0
        for item, (start, end) in named[place]:
            tokens += tokens_in(review.text[cursor:start])
            tokens.append(item)
            cursor = end
        tokens += tokens_in(review.text[cursor:])
        lengths.append(len(tokens) - before)
    return numbers, np.array(tokens, np.int64), np.repeat(np.arange(len(lengths)), lengths)


@lru_cache(maxsize=16)
def _stems_of(words: frozenset[str], language: str) -> frozenset[str]:
    return frozenset(stemmer(language)(words_in(" ".join(words))))

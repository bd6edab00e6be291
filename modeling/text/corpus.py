"""Reviews as arrays of venue, user and word numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from zlib import crc32

import numpy as np

from modeling.common.arrays import Ints, offsets_of
from modeling.files.reviews import Review
from modeling.text.words import TEXT_BREAK, rough_pieces, words_in

ANONYMOUS = -1
_TEXTS_AT_ONCE = 200


@dataclass(frozen=True)
class VenueWords:
    """How often each venue uses each word: one entry for each pair that occurs, by venue."""

    venue: Ints
    word: Ints
    count: Ints
    offsets: Ints  # of each venue's entries
    entry_of_token: Ints


@dataclass(frozen=True)
class Corpus:
    """Reviews in a canonical order, grouped by venue, so that no result depends on file order."""

    reviews: list[Review]
    venue: Ints  # of each review, numbered in id order
    user: Ints  # of each review, or ANONYMOUS
    vocabulary: list[str]  # sorted
    tokens: Ints  # every review's known words, end to end
    offsets: Ints  # of each review's tokens

    @property
    def venue_count(self) -> int:
        return int(self.venue[-1]) + 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def venue_words(self) -> VenueWords:
        size = max(len(self.vocabulary), 1)
        keys = np.repeat(self.venue, self.lengths) * size + self.tokens
        entries, entry_of_token, counts = np.unique(keys, return_inverse=True, return_counts=True)
        venue, word = np.divmod(entries, size)
        offsets = offsets_of(np.bincount(venue, minlength=self.venue_count))
        return VenueWords(venue, word, counts, offsets, entry_of_token)


def build_corpus(
    reviews: Sequence[Review], *, stop_words: frozenset[str], min_count: int
) -> Corpus:
    ordered = sorted(reviews, key=_canonical_place)
    venue = numbered([review.venue_id for review in ordered])
    # The leading blank makes "no user" number 0, and so ANONYMOUS after the shift.
    user = numbered(["", *(review.user_id for review in ordered)])[1:] + ANONYMOUS

    words, tokens, all_offsets = tokenise([review.text for review in ordered])
    frequent = np.flatnonzero(np.bincount(tokens) >= min_count).tolist()
    kept = sorted((i for i in frequent if words[i] not in stop_words), key=words.__getitem__)
    renumbered = np.full(len(words), -1)
    renumbered[kept] = np.arange(len(kept))
    tokens = renumbered[tokens]
    known = tokens >= 0
    offsets = np.searchsorted(np.flatnonzero(known), all_offsets)
    return Corpus(ordered, venue, user, [words[i] for i in kept], tokens[known], offsets)


def _canonical_place(review: Review) -> tuple[str, int, str, str, str]:
    # This order also breaks ties in rankings. The checksum keeps that from favouring "A" over "Z".
    checksum = crc32(review.text.encode())
    return review.venue_id, checksum, review.text, review.user_id, review.review_id


def numbered(labels: list[str]) -> Ints:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))


def tokenise(texts: Sequence[str]) -> tuple[list[str], Ints, Ints]:
    """The distinct words, each token's word, and the offsets of each review's tokens.

    The costly word pattern runs once on each distinct piece of text, not on every occurrence.
    """
    pieces: defaultdict[bytes, int] = defaultdict(count().__next__)
    batches = (
        texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE)
    )
    found = chain.from_iterable([TEXT_BREAK, *rough_pieces(batch)] for batch in batches)
    occurrences = np.fromiter(map(pieces.__getitem__, found), np.int32)

    piece_words = [words_in(piece.decode(errors="ignore")) for piece in pieces]
    flat_words = list(chain.from_iterable(piece_words))
    piece_offsets = offsets_of(np.fromiter(map(len, piece_words), np.int64))

    sizes = np.diff(piece_offsets)[occurrences]
    starts = np.cumsum(sizes) - sizes
    review_starts = starts[occurrences == pieces[TEXT_BREAK]]
    # In place, as each of these arrays takes 100 MB for half a million reviews.
    starts -= piece_offsets[occurrences]
    places = np.repeat(starts, sizes)
    del starts, sizes
    np.subtract(np.arange(len(places)), places, out=places)
    tokens = numbered(flat_words)[places]
    return list(dict.fromkeys(flat_words)), tokens, np.append(review_starts, len(tokens))

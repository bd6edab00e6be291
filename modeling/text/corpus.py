"""Reviews as arrays of venue, user and word numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from zlib import crc32

import numpy as np

from modeling.common.arrays import Ints, SmallInts, offsets_of, rows_of, whole_rows
from modeling.files.reviews import Review
from modeling.text.words import TEXT_BREAK, rough_pieces, words_in

ANONYMOUS = -1
_TEXTS_AT_ONCE = 200
_TOKENS_AT_ONCE = 250_000  # so that temporary arrays stay small


@dataclass(frozen=True)
class VenueWords:
    """How often each venue uses each word: one entry for each pair that occurs, by venue."""

    venue: SmallInts
    word: SmallInts
    count: SmallInts
    offsets: Ints  # of each venue's entries
    entry_of_token: SmallInts


@dataclass(frozen=True)
class Corpus:
    """Reviews in a canonical order, grouped by venue, so that no result depends on file order."""

    reviews: list[Review]
    source: Ints  # of each review: its place among those that were given
    venue: Ints  # of each review, numbered in id order
    user: Ints  # of each review, or ANONYMOUS
    vocabulary: list[str]  # sorted
    tokens: SmallInts  # every review's known words, end to end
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
        edges = self.offsets[offsets_of(np.bincount(self.venue))]  # of each venue's tokens
        entry_of_token, parts, done = np.empty_like(self.tokens), [], 0
        for venues in whole_rows(edges, _TOKENS_AT_ONCE):
            own = slice(edges[venues.start], edges[venues.stop])
            keys = (rows_of(edges[venues.start : venues.stop + 1]) + venues.start) * size
            entries, entry, counts = np.unique(
                keys + self.tokens[own], return_inverse=True, return_counts=True
            )
            entry_of_token[own] = entry + done
            done += len(entries)
            parts.append(np.array([*np.divmod(entries, size), counts], np.int32))
        venue, word, counts = np.concatenate(parts, axis=1)
        offsets = np.searchsorted(venue, np.arange(self.venue_count + 1, dtype=np.int32))
        return VenueWords(venue, word, counts, offsets, entry_of_token)


def build_corpus(
    reviews: Sequence[Review], *, stop_words: frozenset[str], min_count: int
) -> Corpus:
    source = _canonical_order(reviews)
    ordered = list(map(reviews.__getitem__, source))
    venue = numbered([review.venue_id for review in ordered])
    # The leading blank makes "no user" number 0, and so ANONYMOUS after the shift.
    user = numbered(["", *(review.user_id for review in ordered)])[1:] + ANONYMOUS

    words, tokens, all_offsets = tokenise([review.text for review in ordered])
    frequent = np.flatnonzero(np.bincount(tokens) >= min_count).tolist()
    kept = sorted((i for i in frequent if words[i] not in stop_words), key=words.__getitem__)
    renumbered = np.full(len(words), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    tokens = renumbered[tokens]
    known = tokens >= 0
    offsets = np.searchsorted(np.flatnonzero(known), all_offsets)
    return Corpus(
        ordered,
        np.array(source, np.int64),
        venue,
        user,
        [words[i] for i in kept],
        tokens[known],
        offsets,
    )


def _canonical_order(reviews: Sequence[Review]) -> list[int]:
    # This order also breaks ties in rankings. The checksum keeps that from favouring "A" over "Z".
    def place(number: int) -> tuple[int, str, str, str]:
        review = reviews[number]
        return crc32(review.text.encode()), review.text, review.user_id, review.review_id

    by_venue = defaultdict(list)
    for number, review in enumerate(reviews):
        by_venue[review.venue_id].append(number)
    return [one for venue in sorted(by_venue) for one in sorted(by_venue[venue], key=place)]


def numbered(labels: list[str]) -> Ints:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))


def tokenise(texts: Sequence[str]) -> tuple[list[str], SmallInts, Ints]:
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

    word_numbers, piece_sizes = numbered(flat_words).astype(np.int32), np.diff(piece_offsets)
    tokens, review_starts, done = [], [], 0
    for first in range(0, len(occurrences), _TOKENS_AT_ONCE):
        some = occurrences[first : first + _TOKENS_AT_ONCE]
        sizes = piece_sizes[some]
        starts = np.cumsum(sizes) - sizes
        review_starts.append(done + starts[some == pieces[TEXT_BREAK]])
        shifts = np.repeat(piece_offsets[some] - starts, sizes)
        tokens.append(word_numbers[np.arange(len(shifts)) + shifts])
        done += len(shifts)
    offsets = np.concatenate([*review_starts, [done]])
    return list(dict.fromkeys(flat_words)), np.concatenate(tokens), offsets

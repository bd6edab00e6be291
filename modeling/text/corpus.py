"""Reviews as arrays of venue, user and word numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count
from zlib import crc32

import numpy as np

from modeling.common.arrays import Ints, SmallInts, offsets_of, rows_of, whole_rows
from modeling.files.reviews import Review
from modeling.text.pieces import Pieces
from modeling.text.words import words_in

ANONYMOUS = -1
# So that temporary arrays stay in the processor's cache.
_CHARACTERS_AT_ONCE, _TOKENS_AT_ONCE = 100_000, 10_000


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
    venue_ids = [review.venue_id for review in reviews]
    in_id_order = dict(zip(sorted(set(venue_ids)), count()))
    venue = np.fromiter(map(in_id_order.__getitem__, venue_ids), np.int64, len(reviews))
    source = _canonical_order(reviews, venue)
    ordered = list(map(reviews.__getitem__, source.tolist()))
    # The leading blank makes "no user" number 0, and so ANONYMOUS after the shift.
    user = numbered(["", *(review.user_id for review in ordered)])[1:] + ANONYMOUS

    words, tokens, offsets = tokenise([review.text for review in ordered], stop_words, min_count)
    vocabulary = sorted(words)
    renumbered = numbered(vocabulary + words)[len(words) :].astype(np.int32)
    return Corpus(ordered, source, venue[source], user, vocabulary, renumbered[tokens], offsets)


def _canonical_order(reviews: Sequence[Review], venue: Ints) -> Ints:
    # This order also breaks ties in rankings. The checksum keeps that from favouring "A" over "Z".
    checksums = np.array([crc32(review.text.encode()) for review in reviews], np.int64)
    keys = venue << 32 | checksums
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    tied = np.append(same, False) | np.append(False, same)

    def place(number: int) -> tuple[int, str, str, str, int]:
        review = reviews[number]
        return keys.item(number), review.text, review.user_id, review.review_id, number

    order[tied] = sorted(order[tied].tolist(), key=place)
    return order


def numbered(labels: list[str]) -> Ints:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))


def tokenise(
    texts: Sequence[str], stop_words: frozenset[str] = frozenset(), min_count: int = 1
) -> tuple[list[str], SmallInts, Ints]:
    """The known words as they first appear, each token's word, and the offsets of each text's.

    The costly word pattern runs once on each distinct piece of text, not on every occurrence.
    """
    pieces, lengths = Pieces(), np.fromiter(map(len, texts), np.int64, len(texts))
    runs = whole_rows(offsets_of(lengths), _CHARACTERS_AT_ONCE)
    occurrences = [pieces.numbered(texts[run]) for run in runs]
    uses = np.zeros(len(pieces.numbers), np.int64)
    for some in occurrences:
        np.add.at(uses, some, 1)

    # A piece may hold several words, or none. These have an entry for each word of each piece.
    piece_words = [words_in(piece.decode(errors="ignore")) for piece in pieces.numbers]
    spelled = list(chain.from_iterable(piece_words))
    piece, word = np.arange(len(uses)).repeat(list(map(len, piece_words))), numbered(spelled)

    words = list(dict.fromkeys(spelled))
    known = np.bincount(word, uses[piece]) >= min_count
    known &= ~np.fromiter(map(stop_words.__contains__, words), bool)
    renumbered, kept = np.cumsum(known, dtype=np.int32) - 1, known[word]
    sizes = np.bincount(piece[kept], minlength=len(uses))
    tokens, offsets = _spelled_out(occurrences, renumbered[word[kept]], sizes)
    return list(compress(words, known.tolist())), tokens, offsets


def _spelled_out(
    occurrences: list[SmallInts], piece_words: SmallInts, piece_sizes: Ints
) -> tuple[SmallInts, Ints]:
    """Each piece's words in its place, and the offsets of the texts."""
    piece_offsets, tokens, text_starts, done = offsets_of(piece_sizes), [], [], 0
    for some in occurrences:
        sizes = piece_sizes.take(some)
        starts = np.cumsum(sizes) - sizes
        text_starts.append(done + starts[some == Pieces.BREAK])
        shifts = np.repeat(piece_offsets.take(some) - starts, sizes)
        tokens.append(piece_words[np.arange(len(shifts)) + shifts])
        done += len(shifts)
    return np.concatenate(tokens), np.concatenate([*text_starts, [done]])

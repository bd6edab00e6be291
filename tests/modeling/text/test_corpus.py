from itertools import pairwise, product
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.files.reviews import Review
from modeling.text import pieces
from modeling.text.corpus import build_corpus
from modeling.text.words import word_list, words_in


def words_by_text(texts, stop_words=frozenset(), min_count=1):
    corpus = build_corpus(list(map(Review, texts)), stop_words=stop_words, min_count=min_count)
    words = [corpus.vocabulary[token] for token in corpus.tokens]
    spans = pairwise(corpus.offsets)
    return {r.text: words[a:b] for r, (a, b) in zip(corpus.reviews, spans, strict=True)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Joe’s PIZZA—don't miss it!", ["joe", "pizza", "don't", "miss", "it"]),
        ("Cafe\u0301 café", ["café", "café"]),
        ("$12 at 9pm :) a", ["at", "9pm"]),
        ("बहुत अच्छा", ["बहुत", "अच्छा"]),
        ("很好吃wifi", ["很", "好", "吃", "wifi"]),
    ],
)
def test_what_counts_as_a_word(text, words):
    assert words_in(text) == words


@given(st.lists(st.text("abAB '’s-_.É\u0301好1\0\n\xa0🙂", max_size=25), min_size=1, max_size=6))
def test_the_quick_tokeniser_finds_the_same_words_as_the_plain_one(texts):
    assert words_by_text(texts) == {text: words_in(text) for text in texts}


def test_pieces_keep_their_numbers_when_they_share_a_slot_or_their_first_bytes(monkeypatch):
    monkeypatch.setattr(pieces, "_SLOT_BITS", 2)
    words = ["a" * length + end for length in range(18) for end in "ab"]
    table = pieces.Pieces()

    for word in np.random.default_rng(0).choice(words, 300):
        numbers = table.numbered([f"{word} {word}", word[:-1]]).tolist()
        plain = b"\xff %b %b \xff %b" % (word.encode(), word.encode(), word[:-1].encode())
        assert numbers == [table.numbers[piece] for piece in plain.split()]


def test_the_order_is_by_venue_and_checksum_whatever_the_files_order():
    reviews = [
        Review(text, str(number), venue, user_id=user)
        for number, (text, venue, user) in enumerate(
            product(["plumless", "buckeroo", "soup"] * 2, "ba", "yx")  # the first two share a CRC
        )
    ]
    expected = sorted(
        reviews, key=lambda r: (r.venue_id, crc32(r.text.encode()), r.text, r.user_id, r.review_id)
    )

    for given_order in (reviews, reviews[::-1]):
        assert build_corpus(given_order, stop_words=frozenset(), min_count=1).reviews == expected


def test_stop_words_and_rare_words_are_dropped():
    found = words_by_text(["good soup", "good SOUP, rare bread"], word_list(["Good"]), 2)

    assert list(found.values()) == [["soup"], ["soup"]]

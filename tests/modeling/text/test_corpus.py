from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.files.reviews import Review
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


@given(st.lists(st.text("abAB '’s-_.É\u0301好1\n\xa0🙂", max_size=25), min_size=1, max_size=6))
def test_the_quick_tokeniser_finds_the_same_words_as_the_plain_one(texts):
    assert words_by_text(texts) == {text: words_in(text) for text in texts}


def test_stop_words_and_rare_words_are_dropped():
    found = words_by_text(["good soup", "good SOUP, rare bread"], word_list(["Good"]), 2)

    assert list(found.values()) == [["soup"], ["soup"]]

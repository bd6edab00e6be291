import random
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.text.language import UNREADABLE, language_of, language_warning, stop_words_for
from modeling.text.sentences import LONGEST_PASSAGE, LONGEST_SENTENCE, passages, sentence_spans

ENGLISH = [f"The soup was cold and we waited {minutes} minutes for it." for minutes in range(900)]
READABLE = {
    "de": "Das Essen war sehr lecker und die Bedienung freundlich.",
    "es": "Muy rico",
    "fr": "Très bon accueil, je recommande.",
    "nl": "Kakkerlak in de soep",
    "zh": "很好吃",
    "ja": "美味しい",
    "ru": "Очень вкусно",
    "en": "Try the crème brûlée, it is the best in town",
}
OTHERS = [
    "Tempatnya nyaman, makanan enak banget",
    "Finom ételek, gyors kiszolgálás.",
    "Çok kötü bir deneyim",
    "Дуже смачно і швидко",
    "الطعام لذيذ جدا",
    "맛있어요",
]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee charged $4.50. Why?!  No idea", ["Dr. Lee charged $4.50.", "Why?!", "No idea"]),
        ('He said "no." We left\n:)\nBye', ['He said "no."', "We left", "Bye"]),
        (
            "We would stay again.The pool is on hotels.com",
            ["We would stay again.", "The pool is on hotels.com"],
        ),
        ("很好吃！！服务一般。", ["很好吃！！", "服务一般。"]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@given(st.lists(st.sampled_from(["a", "Bc", " ", ". ", "\n", "好", "word " * 60, "x" * 300])))
def test_passages_hold_every_letter_once_and_stay_short(pieces):
    text = "".join(pieces)
    runs = passages(sentence_spans(text))
    kept = "".join(text[start:end] for start, end in chain(*runs))
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))
    for run in runs:
        assert run[-1][1] - run[0][0] <= (LONGEST_PASSAGE if len(run) > 1 else LONGEST_SENTENCE)


def test_languages_are_told_apart():
    assert [language_of(text) for text in READABLE.values()] == list(READABLE)
    assert {language_of(text) for text in OTHERS} == {UNREADABLE}


def test_short_tips_and_dish_names_are_readable():
    tips = ["Oysters!", "Pollo con mole", "Crème brûlée", "Dim sum", "Dos tacos al pastor", "👍"]
    assert UNREADABLE not in map(language_of, tips)


def test_only_a_material_share_of_unreadable_reviews_is_warned_of():
    others = [f"{OTHERS[0]} {number}" for number in range(400)]
    assert (
        language_warning([*READABLE.values()] * 9) == language_warning(ENGLISH + others[:9]) == ""
    )
    assert language_warning(ENGLISH + others).startswith("Some of these reviews")
    assert language_warning(others).startswith("Most of these reviews")


def test_the_sample_does_not_depend_on_file_order():
    texts = [f"{OTHERS[0]} {number}" for number in range(47)] + ENGLISH
    shuffles = [random.Random(seed).sample(texts, len(texts)) for seed in range(5)]
    assert set(map(language_warning, shuffles)) == {language_warning(texts)}


@given(st.lists(st.text(alphabet="0123456789 !?.👍\ud800\x00")))
def test_texts_without_letters_are_not_warned_of(texts):
    assert language_warning(texts) == ""


def test_stop_words_follow_the_languages_of_the_reviews():
    french = [f"{READABLE['fr']} {number}" for number in range(300)]
    assert stop_words_for(ENGLISH) == stop_words_for([]) == ENGLISH_STOP_WORDS
    assert {"nous", "the", "accueil"} & stop_words_for(french) == {"nous"}
    assert {"nous", "the"} <= stop_words_for(french + ENGLISH)

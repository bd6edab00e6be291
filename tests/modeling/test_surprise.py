import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.explanations import reason_names
from modeling.files.reviews import Review, read_reviews
from modeling.ranking import prepare, rank_reviews
from modeling.schemes.surprise import SCHEME
from modeling.settings import RankSettings
from modeling.surprise import echo, judging, shortlist
from modeling.surprise.text import sentence_spans, word_form
from modeling.surprise.weights import load_weights
from tests.samples import DEMO_FILE

ROUTINE = [
    "Great coffee and friendly staff.",
    "Love the pancakes!",
    "Nice place for brunch.",
    "The food was good.",
    "Best burger in town.",
    "Cosy room and a lovely patio.",
    "Good prices and big portions.",
    "Try the carrot cake.",
]
FILLER = [
    "We came here on a Tuesday with some friends.",
    "It is close to the station.",
    "The menu has a lot of options.",
    "I ordered the chicken and my wife had a salad.",
    "Staff were friendly and the prices are reasonable.",
    "Overall a decent place.",
]
INCIDENT = "I found a cockroach in my soup and the manager refused to refund us."


@pytest.fixture
def judge(encoder):
    return lambda texts: judging.judge(texts, np.zeros(len(texts), np.int64), load_weights())


def ranked(reviews, **options):
    context = prepare(reviews, RankSettings(**options))
    ranking = rank_reviews(context, SCHEME)
    texts = [context.corpus.reviews[place].text for place in ranking.order]
    return list(zip(texts, ranking.score_list(), strict=True))


def test_an_incident_comes_first_with_its_reason_and_polarity(judge):
    scores, why = judge([INCIDENT, *ROUTINE])
    assert scores.argmax() == 0
    assert why.notable.tolist() == [True] + [False] * len(ROUTINE)
    assert (reason_names(why.reasons[0]), why.polarity[0]) == (["problem"], -1)
    assert (why.start[0], why.end[0]) == (0, 0)


def test_a_venue_with_only_routine_reviews_has_nothing_notable(judge):
    _, why = judge(ROUTINE)
    assert not why.notable.any()
    assert not why.reasons.any()
    assert why.polarity[:2].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "I prefer Marco's down the street, their pizza is much better and cheaper.",
            "competition",
        ),
        ("Closed for renovations, and reopening in May under new ownership.", "event"),
    ],
)
def test_reasons_other_than_complaints_are_named(judge, text, reason):
    assert reason in reason_names(judge([text, *ROUTINE])[1].reasons[0])


def test_what_many_already_say_is_marked_down(judge):
    queue = "The wait for a table was far too long."
    same = [
        "Such a long wait for a table.",
        "We had to wait too long.",
        "Long wait to get a table.",
    ]
    assert judge([queue, *same, *ROUTINE])[0][0] < 0.7 * judge([queue, *ROUTINE])[0][0]


@pytest.mark.parametrize("review", ROUTINE)
def test_padding_does_not_lift_a_routine_review(judge, review):
    others = [INCIDENT, "The music was too loud.", *(text for text in ROUTINE if text != review)]
    plain = judge([review, *others])[0][0]
    for padding in (FILLER, FILLER * 30, [text for text in ROUTINE if text != review]):
        scores, why = judge([" ".join([review, *padding]), *others])
        assert scores[0] <= plain
        assert not why.notable[0]


@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_surprise_in_a_long_review_is_found_and_highlighted(judge, place):
    text = " ".join([*FILLER[:place], INCIDENT, *FILLER[place:]])
    scores, why = judge([text, *ROUTINE])
    assert text[why.start[0] : why.end[0]] == INCIDENT
    assert scores[0] > 0.8 * judge([INCIDENT, *ROUTINE])[0][0]


def test_wordless_reviews_come_last_and_are_not_explained(judge):
    scores, why = judge(["👍👍", "10/10", "...", "ok", *ROUTINE])
    assert scores[:3].max() < scores[3:].min()
    assert not np.any([why.reasons[:3], why.polarity[:3], why.notable[:3]])


@pytest.mark.parametrize(
    "text", [INCIDENT, "👍", "a" * 50_000, "Good tea. " * 5000, "好吃" * 25_000]
)
def test_a_single_review_of_any_shape_is_scored(judge, text):
    assert np.isfinite(judge([text])[0]).all()


def test_any_texts_get_finite_scores_and_spans_within_them(judge):
    @settings(max_examples=25)
    @given(st.lists(st.text() | st.text(alphabet="ab .!\n’İﾞ²"), min_size=1, max_size=4))
    def check(texts):
        scores, why = judge(texts)
        assert np.isfinite(scores).all()
        assert ((why.start <= why.end) & (why.end <= list(map(len, texts)))).all()

    check()


def test_ranks_ignore_file_order_word_settings_stars_and_batches(encoder, monkeypatch):
    reviews = read_reviews(DEMO_FILE.read_bytes()).reviews[:40]
    expected = ranked(reviews)
    changed = [review._replace(stars="1") for review in random.Random(0).sample(reviews, 40)]
    monkeypatch.setattr(judging, "_CHARACTERS_A_BATCH", 200)
    assert ranked(changed, min_count=50, topics=3, stop_words=frozenset({"door"})) == expected


def test_the_quick_pass_alone_finds_an_incident(judge, monkeypatch):
    monkeypatch.setattr(shortlist, "BUDGET_BYTES", 0)
    assert judge([*ROUTINE, INCIDENT])[0].argmax() == len(ROUTINE)


def test_progress_can_stop_the_work(encoder):
    def stop(message, share):
        raise KeyboardInterrupt

    context = prepare(list(map(Review, ROUTINE)), RankSettings())
    context.on_progress = stop
    with pytest.raises(KeyboardInterrupt):
        rank_reviews(context, SCHEME)


def test_the_shortlist_takes_each_venues_best_and_their_copies(monkeypatch):
    monkeypatch.setattr(shortlist, "BUDGET_BYTES", 50)
    scores, venue = np.array([2.0, 3.0, 0.1, 0.2, 0.0]), np.array([0, 0, 1, 1, 1])
    assert shortlist.shortlist(["a", "b", "c", "d", "b"], scores, venue).tolist() == [1, 3, 4]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=30), st.integers(1, 12))
def test_echoes_match_a_plain_calculation(venues, most_compared):
    venue = np.sort(venues)
    meaning = np.random.default_rng(0).integers(-60, 60, (len(venue), 8)).astype(np.int8)
    likeness = meaning.astype(float) @ meaning.T / 127**2
    expected = []
    for row in range(len(venue)):
        compared = np.flatnonzero(venue == venue[row])[:most_compared]
        others = sorted(likeness[row, compared[compared != row]], reverse=True)
        expected.append(sum(value - 0.3 for value in others[: min(3, len(compared) - 1)]) / 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(echo, "_BLOCK", 4)
        patch.setattr(echo, "_MOST_COMPARED", most_compared)
        assert echo.echoes(meaning, venue) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee charged $4.50. Why?!  No idea", ["Dr. Lee charged $4.50.", "Why?!", "No idea"]),
        ('He said "no." We left\n:)\nBye', ['He said "no."', "We left", "Bye"]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, sentences):
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_spellings_of_a_word_are_one_word():
    assert {word_form(token) for token in ("Café’s", "cafe's", "CAFES")} == {"cafes"}

"""How `surprise` behaves on invented reviews, none of which it was fitted on."""

import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.common.arrays import offsets_of, rows_of
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review, read_reviews
from modeling.reader import reading
from modeling.reader.reading import Readings
from modeling.schemes.ranking import EXPLANATION_COLUMNS, prepare, rank_reviews
from modeling.schemes.surprise import SCHEME, judging
from tests.support.samples import DEMO_FILE, csv_rows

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
ROACH = "I found a cockroach in my soup and the manager refused to refund us."
# In English, Spanish, French, German, Italian, Portuguese, Dutch, Russian, Chinese and Japanese.
SAME_IN_EACH_LANGUAGE = {
    "illness": [
        "We both vomited all night after eating the mussels here.",
        "Los dos vomitamos toda la noche después de comer los mejillones aquí.",
        "Nous avons vomi toute la nuit tous les deux après avoir mangé les moules ici.",
        "Wir haben uns beide die ganze Nacht übergeben, nachdem wir hier Muscheln gegessen hatten.",
        "Abbiamo vomitato tutti e due tutta la notte dopo aver mangiato le cozze qui.",
        "Nós dois vomitamos a noite toda depois de comer os mexilhões aqui.",
        "We hebben allebei de hele nacht overgegeven na het eten van de mosselen hier.",
        "Нас обоих рвало всю ночь после здешних мидий.",
        "在这里吃了青口之后，我们俩吐了一整晚。",
        "ここでムール貝を食べた後、二人とも一晩中吐きました。",
    ],
    "theft": [
        "My wallet was stolen from our room while we were at breakfast.",
        "Me robaron la cartera de la habitación mientras desayunábamos.",
        "On m'a volé mon portefeuille dans la chambre pendant le petit déjeuner.",
        "Mein Geldbeutel wurde während des Frühstücks aus dem Zimmer gestohlen.",
        "Mi hanno rubato il portafoglio in camera mentre facevamo colazione.",
        "Roubaram a minha carteira do quarto enquanto tomávamos o café da manhã.",
        "Mijn portemonnee is tijdens het ontbijt uit onze kamer gestolen.",
        "Пока мы завтракали, из номера украли мой кошелёк.",
        "我们吃早餐的时候，钱包在房间里被偷了。",
        "朝食の間に部屋から財布を盗まれました。",
    ],
    "": [
        "Delicious food and very kind staff.",
        "Comida deliciosa y personal muy amable.",
        "Cuisine délicieuse et personnel très aimable.",
        "Köstliches Essen und sehr nettes Personal.",
        "Cibo delizioso e personale molto gentile.",
        "Comida deliciosa e funcionários muito simpáticos.",
        "Heerlijk eten en heel vriendelijk personeel.",
        "Очень вкусная еда и приветливый персонал.",
        "菜很好吃，服务员也很热情。",
        "料理がとても美味しく、店員さんも親切でした。",
    ],
}


def ranked(reviews, **options):
    """By text, each review's row of the ranking."""
    context = prepare(reviews, RankSettings(**options))
    ranking = rank_reviews(context, SCHEME)
    columns = ranking.order, ranking.score_list(), ranking.explanation_rows(context.corpus)
    return {
        context.corpus.reviews[place].text: dict(zip(EXPLANATION_COLUMNS, why, strict=True))
        | {"score": score, "rank": int(ranking.rank[place])}
        for place, score, why in zip(*columns, strict=True)
    }


def among_routine(text, *others):
    return ranked(list(map(Review, [text, *others, *(t for t in ROUTINE if t != text)])))[text]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (ROACH, "contamination"),
        (
            "The banana bread was sold as nut free. My son has an allergy and needed his EpiPen.",
            "illness",
        ),
        (
            "The office ordered lunch here and a dozen of my colleagues had vomited by evening.",
            "illness",
        ),
        ("Le serveur a harcelé ma copine.", "abuse"),
        ("The balcony rail came off in my hand when I leaned on it.", "safety"),
        ("Someone used my card number the day after I paid here.", "theft"),
        (
            "Five stars! Wonderful pasta, lovely staff. There was a shard of glass in my salad. "
            "Can't wait to return!",
            "contamination",
        ),
    ],
)
def test_an_incident_comes_first_with_its_kind(text, kind):
    row = among_routine(text, "The music was too loud.")
    assert (row["incident"], row["rank"], row["notable"]) == (kind, 1, True)
    assert row["polarity"] == "negative"


@pytest.mark.parametrize(
    "text",
    [
        "I have eaten here for years and have never got sick.",
        "We checked the mattress and there were no bed bugs at all.",
        "The chocolate cake is to die for, and the wings are killer.",
        "Twelve dollars for a sandwich is highway robbery.",
        "The dessert stole the show.",
        "Best flat white on the street, and the barista remembers my order.",
        "They took my nut allergy seriously and I had no problems.",
        "The waiter was rude and the table was sticky.",
    ],
)
def test_negations_figures_of_speech_and_gripes_are_no_incidents(text):
    assert among_routine(text)["incident"] == ""


@pytest.mark.parametrize(
    "text",
    [
        "The night porter drove my wife to hospital at 3am and waited with us. Amazing people.",
        "I left my passport behind and the manager drove it to the airport for me!",
    ],
)
def test_striking_praise_is_first_and_is_no_problem(text):
    row = among_routine(text)
    assert (row["rank"], row["polarity"], row["incident"]) == (1, "positive", "")
    assert "problem" not in row["reasons"]


@pytest.mark.parametrize(
    ("text", "tone"),
    [
        ("Not bad at all, I was not disappointed.", "positive"),
        ("Not good, and not fresh either.", "negative"),
    ],
)
def test_negation_turns_the_tone(text, tone):
    assert among_routine(text)["polarity"] == tone


# It misses the German and the Russian for "vomited" here, as the model card says.
@pytest.mark.parametrize(("kind", "languages"), [("illness", 8), ("theft", 10), ("", 10)])
def test_the_same_review_is_read_alike_in_each_language_of_one_file(kind, languages):
    rows = ranked(list(map(Review, SAME_IN_EACH_LANGUAGE[kind])))
    expected = (kind, "negative", True) if kind else ("", "positive", False)
    found = [(row["incident"], row["polarity"], row["notable"]) for row in rows.values()]
    assert found.count(expected) >= languages


@pytest.mark.parametrize(
    "text", ["Ada kecoa di dalam sup saya, sangat menjijikkan.", "음식이 맛있어요"]
)
def test_another_language_is_unread_and_neither_routine_nor_positive(text):
    row = among_routine(text)
    assert (row["unread"], row["notable"], row["score"], row["polarity"]) == (True, None, None, "")
    assert ranked([Review(text)])[text]["unread"]


def test_a_venue_with_only_routine_reviews_has_nothing_notable():
    rows = ranked(list(map(Review, ROUTINE))).values()
    assert {(row["notable"], row["reasons"], row["polarity"]) for row in rows} == {
        (False, "", "positive")
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The soup was cold and the waiter ignored us for half an hour.", "problem"),
        (
            "I prefer Marco's down the street, their pizza is much better and cheaper.",
            "competition",
        ),
        ("Closed for renovations, and reopening in May under new ownership.", "event"),
    ],
)
def test_a_reason_is_named(text, reason):
    assert reason in among_routine(text)["reasons"]


def test_what_many_already_say_is_marked_down():
    queue = "The wait for a table was far too long."
    same = "Such a long wait for a table.", "We had to wait too long.", "Long wait to get a table."
    assert among_routine(queue, *same)["score"] < 0.9 * among_routine(queue)["score"]


def test_an_incident_is_never_marked_down_or_cut_for_being_repeated():
    rows = ranked([Review(f"{ROACH} Table {number}.") for number in range(30)])
    assert [row["notable"] for row in rows.values()] == [True] * 30
    alone = among_routine(f"{ROACH} Table 0.")["score"]
    assert rows[f"{ROACH} Table 0."]["score"] == pytest.approx(alone, abs=0.001)


def test_a_review_that_stands_out_is_notable_however_many_rank_above_it():
    texts = [row["text"] for row in csv_rows(DEMO_FILE.read_bytes())]
    alone = ranked([Review(text, venue_id=text) for text in texts])
    rows = ranked([Review(text) for text in texts if alone[text]["notable"]]).values()
    assert sum(row["notable"] and not row["incident"] for row in rows) > 10


@pytest.mark.parametrize("padding", [FILLER, FILLER * 30, ROUTINE[1:]])
def test_padding_does_not_lift_a_routine_review(padding):
    row = among_routine(" ".join([ROUTINE[0], *padding]), ROACH, "The music was too loud.")
    assert row["rank"] > 2
    assert not row["notable"]


@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_surprise_in_a_long_review_is_found_and_highlighted(place):
    row = among_routine(" ".join([*FILLER[:place], ROACH, *FILLER[place:]]))
    assert (row["passage"], row["incident"]) == (ROACH, "contamination")


@pytest.mark.parametrize("text", ["👍👍", "10/10", "..."])
def test_a_wordless_review_comes_last_and_is_not_explained(text):
    row = among_routine(text)
    assert (row["rank"], row["notable"], row["polarity"]) == (len(ROUTINE) + 1, False, "")
    assert ranked([Review(text)])[text]["score"] == judging.WORDLESS_SCORE


def test_any_texts_get_scores_in_range_and_spans_within_them():
    @settings(max_examples=25)
    @given(st.lists(st.text() | st.text(alphabet="ab .!\n’İﾞ²好\ud800"), min_size=1, max_size=4))
    def check(texts):
        verdicts = judging.judge(texts, np.zeros(len(texts), np.int64), reading.Reader())
        why, scores = verdicts.explanations, verdicts.scores
        assert ((scores >= -1) & (scores <= 3)).tolist() == (~why.unread).tolist()
        assert ((why.start <= why.end) & (why.end <= list(map(len, texts)))).all()

    check()


def test_scores_ignore_file_order_settings_stars_batches_and_other_venues(monkeypatch, tmp_path):
    reviews = read_reviews(DEMO_FILE.read_bytes()).reviews
    expected = ranked(reviews)
    own = [
        r._replace(stars="1")
        for r in reviews
        if r.venue_id in (reviews[0].venue_id, reviews[-1].venue_id)
    ]
    monkeypatch.setenv("SAMR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(judging, "_CHARACTERS_AT_ONCE", 200)
    monkeypatch.setattr(reading, "_CHARACTERS_AT_ONCE", 300)

    rows = ranked(
        random.Random(0).sample(own, len(own)), min_count=50, stop_words=frozenset({"door"})
    )

    assert rows == {review.text: expected[review.text] for review in own}


def test_memory_grows_no_faster_than_the_reviews():
    def peak(count):
        tracemalloc.start()
        judging.judge(["Great pizza."] * count, np.zeros(count, np.int64), reading.Reader())
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(1)  # loads the networks
    assert peak(12_000) < 2.2 * peak(6000)


def test_progress_can_stop_the_work():
    def stop(message, share):
        raise KeyboardInterrupt

    context = prepare(list(map(Review, ROUTINE)), RankSettings())
    context.on_progress = stop
    with pytest.raises(KeyboardInterrupt):
        rank_reviews(context, SCHEME)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1), st.integers(1, 12))
def test_echoes_match_a_plain_calculation(reviews, most_compared):
    venue, sizes = np.array(sorted(reviews)).T
    text = rows_of(offsets_of(sizes))
    vectors = np.random.default_rng(0).integers(-90, 90, (len(text), 4)).astype(np.int8)
    wanted = np.arange(0, len(text), 2)
    expected = []
    for row in wanted:
        compared = np.flatnonzero(venue[text] == venue[text[row]])[:most_compared]
        alike = vectors[compared[text[compared] != text[row]]] @ vectors[row].astype(float) / 127**2
        expected.append(max([*alike, 0.3]))
    readings = Readings(None, offsets_of(sizes), None, None, None, vectors)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judging, "_BLOCK", 4)
        patch.setattr(judging, "_MOST_COMPARED", most_compared)
        assert judging.echoes(readings, venue, wanted) == pytest.approx(expected, abs=1e-6)

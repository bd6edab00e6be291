import random
import statistics
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from modeling.common.settings import ItemSettings
from modeling.files.reviews import Review
from modeling.items import scoring
from modeling.items.base import ItemContext
from modeling.items.linking import link_items
from modeling.items.pooling import PRIOR_OPINIONS, PRIOR_SPREAD, best_and_worst, shrunk_means
from modeling.items.quotes import LONGEST_QUOTE
from modeling.items.ranking import RankedItem
from modeling.items.schemes.opinion import SCHEME
from modeling.reader.reading import Reader

MENU = ["Curry", "Lassi", "Naan"]


def scored(reviews, menu=MENU, **context):
    reviews = [Review(review) if isinstance(review, str) else review for review in reviews]
    (venue,) = link_items(reviews, {"all": menu}, Reader())
    (scores,) = SCHEME.score(ItemContext([venue], ItemSettings(), **context))
    return venue, scores


def score_of(reviews, menu=MENU):
    venue, scores = scored(reviews, menu)
    return dict(zip(venue.items, scores.score, strict=True))


def quoted(reviews, item, menu=MENU):
    venue, scores = scored(reviews, menu)
    return [
        (venue.reviews[quote.review].text[quote.start : quote.end], quote.favourable)
        for quote in scores.quotes[venue.items.index(item)]
    ]


def test_each_dish_of_a_sentence_gets_its_own_verdict():
    score = score_of(["The naan was delicious, but the curry was cold and bland."] * 5)
    assert score["Curry"] < score["Lassi"] < score["Naan"]


def test_a_review_of_an_item_is_judged_whole():
    reviews = [
        Review("Wonderful. We stayed all day and would go again.", item="Old Fort"),
        Review("Not worth it. Dirty, crowded and a waste of money.", item="Great Palace"),
    ]
    score = score_of(reviews * 20, menu=[])
    assert score["Old Fort"] > score["Great Palace"] + 0.5


def test_an_item_with_no_reviews_of_its_own_is_judged_by_asides():
    aside = Review("Superb, we loved it. The lassi was terrible.", item="Curry")
    score = score_of([aside, Review("Superb, we loved it.", item="Curry")] * 5)
    assert score["Lassi"] < score["Naan"] < score["Curry"]


def test_a_venue_with_very_many_reviews_is_judged_by_their_openings(monkeypatch):
    opening = "Wonderful, we loved it. "
    reviews = [Review(opening + "It was a dirty, awful waste of money. " * 9, item="Fort")] * 9
    whole = score_of(reviews, [])["Fort"]
    monkeypatch.setattr(scoring, "_CHARACTERS_A_VENUE", 0)
    monkeypatch.setattr(scoring, "_OPENING", len(opening) + 9)

    assert whole < score_of(reviews, [])["Fort"]
    assert score_of(reviews, []) == pytest.approx(score_of([Review(opening, item="Fort")], []))


def test_one_rave_does_not_beat_many_good_opinions():
    reviews = ["The lassi was amazing, perfect, the best!"]
    reviews += ["The naan was good."] * 20 + ["The curry was bland."] * 10
    venue, scores = scored(reviews)
    lassi, naan = venue.items.index("Lassi"), venue.items.index("Naan")
    assert scores.score[naan] > scores.score[lassi]
    assert (scores.high - scores.low)[naan] < (scores.high - scores.low)[lassi]


def test_a_person_counts_once():
    others = ["The curry was bland."] * 3
    once = score_of(["The naan was great.", *others])
    assert score_of(["The naan was great. " * 5, *others]) == pytest.approx(once, abs=0.02)
    regular = [Review("The naan was great.", review_id=str(n), user_id="ann") for n in range(5)]
    assert score_of([*regular, *others]) == pytest.approx(once)
    assert score_of(["The naan was great."] * 5 + others)["Naan"] > once["Naan"]


def test_a_mention_with_no_verdict_changes_nothing():
    reviews = ["The naan was great.", "The curry was bland."]
    assert score_of([*reviews, "We ordered naan."]) == pytest.approx(score_of(reviews))


@pytest.mark.parametrize(
    "review",
    [
        Review("We ordered naan."),
        Review("Makanannya sangat enak dan harganya murah sekali.", item="Naan"),
    ],
)
def test_a_venue_with_no_opinion_is_neutral_and_unsure(review):
    _, scores = scored([review])
    assert (scores.score == 3).all()
    assert (scores.high - scores.low > 1).all()
    assert not any(scores.quotes)


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(1, 5)), min_size=1, max_size=40))
def test_pooling_matches_a_plain_reference(opinions):
    items, values = map(np.array, zip(*opinions, strict=True))
    found = np.column_stack(shrunk_means(items, values, 4))
    venue_mean = statistics.fmean(values)
    for item in range(4):
        imagined = [venue_mean] * PRIOR_OPINIONS
        sample = [value for of, value in opinions if of == item] + imagined
        mean = statistics.fmean(sample)
        variance = statistics.pvariance(sample) + PRIOR_OPINIONS * PRIOR_SPREAD**2 / len(sample)
        low, high = stats.t.interval(0.95, len(sample), mean, (variance / len(sample)) ** 0.5)
        assert found[item] == pytest.approx([mean, max(low, 1), min(high, 5)])


def test_the_interval_covers_simulated_items():
    rng = np.random.default_rng(0)
    truth = rng.normal(3, PRIOR_SPREAD / PRIOR_OPINIONS**0.5, 2000)
    item = np.repeat(np.arange(2000), rng.integers(1, 40, 2000))
    _, low, high = shrunk_means(item, rng.normal(truth[item], PRIOR_SPREAD), 2000)
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_a_quote_is_the_sentence_about_its_item():
    reviews = ["We came at noon. The naan was delicious. The curry was terrible.", "We had naan."]
    assert quoted(reviews, "Naan") == [("The naan was delicious.", True)]
    assert quoted(reviews, "Curry") == [("The curry was terrible.", False)]


def test_a_quote_is_not_on_the_side_of_the_review_around_it():
    review = "Rude staff, dirty tables, awful place. Naan: excellent. Never again, it was terrible."
    assert all(favourable for text, favourable in quoted([review], "Naan") if "excellent" in text)


def test_a_quote_names_its_dish_outright():
    reviews = ["The broccoli was terrible.", "The tofu broccoli was delicious."]
    assert quoted(reviews, "Tofu Broccoli", ["Tofu Broccoli", "Tofu Soup"]) == [(reviews[1], True)]


def test_a_complaint_about_the_next_dish_is_not_quoted():
    assert quoted(["I had the curry with risotto. The risotto was bland and cold."], "Curry") == []


def test_a_verdict_in_the_next_sentence_is_never_quoted_without_it():
    quotes = quoted(["I ordered the curry. It was cold and tasteless."], "Curry")
    assert ("I ordered the curry.", False) not in quotes


def test_quotes_are_few_short_clear_and_distinct():
    praise = ["The naan was amazing."] * 4 + [
        "Best naan in town.",
        "I loved their naan.",
        "What a wonderful naan that is.",
        "Perfect naan " + "that goes on " * 30,
    ]
    quotes = quoted([*praise, "We had naan.", "Terrible, stale naan."], "Naan")
    assert [text for text, favourable in quotes if not favourable] == ["Terrible, stale naan."]
    assert 3 <= len(quotes) == len(set(quotes)) <= 4
    assert max(len(text) for text, _ in quotes) < 40


def test_a_whole_review_is_quoted_by_its_clearest_sentence():
    reviews = [
        Review("We went on Monday. The view is stunning. We loved it.", item="Fort"),
        Review("We took a bus. An awful waste of money. Dirty, too.", item="Fort"),
    ]
    assert sorted(favourable for _, favourable in quoted(reviews, "Fort", [])) == [False, True]
    assert ("An awful waste of money.", False) in quoted(reviews, "Fort", [])


PIECES = [*MENU, "was", "were", "not", "but", "and", "than", "great", "bland", *",.!(\n\0…İ好"]
REVIEWS = st.builds(
    Review,
    text=st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1).map(" ".join),
    venue_id=st.just("all"),
    user_id=st.sampled_from(["", "ann", "bob"]),
    item=st.sampled_from(["", "", "Naan"]),
)


@given(st.lists(REVIEWS, min_size=1, max_size=8))
def test_any_text_gives_bounded_scores_whatever_the_order_and_stars(reviews):
    venue, scores = scored(reviews)
    assert (np.diff([np.ones(3), scores.low, scores.score, scores.high], axis=0) >= 0).all()
    assert (scores.high <= 5).all()
    for quote in (quote for own in scores.quotes for quote in own):
        assert 0 <= quote.start < quote.end <= len(venue.reviews[quote.review].text)
        assert quote.end - quote.start <= LONGEST_QUOTE

    starred = [review._replace(stars="one") for review in reviews]
    _, again = scored(random.Random(0).sample(starred, len(starred)))
    assert again.score.tolist() == scores.score.tolist()
    assert again.quotes == scores.quotes


def test_progress_only_rises():
    shares = []
    reviews = ["Great curry", Review("Lovely, but too sweet.", item="Lassi")] * 3
    scored(reviews, on_progress=lambda message, share: shares.append(share))
    assert shares == sorted(shares)
    assert 0 == shares[0] < shares[-1] <= 1


def test_progress_can_cancel():
    def cancel(message, share):
        if share > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        scored(["Great naan."], on_progress=cancel)


def row(item, score, error=0.1, quotes=("Good.", "Bad.")):
    interval = score - 2 * error, score + 2 * error
    return RankedItem("v", item, "opinion", 1, score, *interval, 20, 1, *quotes)


def test_best_and_worst_need_both_evidence_and_a_quote_that_says_so():
    rows = [
        row("unquoted", 4.7, quotes=("", "Bad.")),
        row("unsure", 4.6, error=0.7),
        row("best", 4.5),
        row("middling", 4),
        row("poor", 3.6),
        row("worst", 3.5),
        row("only praised", 3.4, quotes=("Good.", "")),
    ]
    best, worst = best_and_worst(rows)
    assert [one.item for one in best] == ["best"]
    assert [one.item for one in worst] == ["worst", "poor"]


def test_the_least_bad_is_not_the_best():
    assert best_and_worst([row("bad", 2.6), row("worse", 1.5)])[0] == []


def test_the_scheme_is_light_to_import():
    code = "import sys, modeling.items.schemes.opinion; print({'scipy', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

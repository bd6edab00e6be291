import random
import re
import statistics
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from modeling.files.reviews import Review
from modeling.items.base import ItemContext
from modeling.items.linking import link_items
from modeling.items.opinion import passages
from modeling.items.opinion.clauses import clauses_about
from modeling.items.opinion.model import WEIGHTS_FILE, load_model, save_model
from modeling.items.opinion.pooling import PRIOR_OPINIONS, PRIOR_SPREAD, shrunk_means
from modeling.items.opinion.quotes import LONGEST_QUOTE
from modeling.items.opinion.scoring import FAINTEST_TONE
from modeling.items.opinion.tone import tones_of
from modeling.items.schemes.opinion import SCHEME
from modeling.settings import ItemSettings
from training.fit_opinion import Example, fit

MENU = ["Curry", "Lassi", "Naan"]


def verdicts(marked):
    """A sign for each [name] in the text."""
    names = re.finditer(r"\[.*?\]", marked)
    spans = [(name.start() - 2 * n, name.end() - 2 * n - 2) for n, name in enumerate(names)]
    tones = tones_of(clauses_about(re.sub(r"[][]", "", marked), spans))
    return "".join("0" if abs(tone) < FAINTEST_TONE else "+-"[int(tone < 0)] for tone in tones)


def scored(reviews, menu=MENU, **context):
    reviews = [Review(review) if isinstance(review, str) else review for review in reviews]
    (venue,) = link_items(reviews, {"all": menu})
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The [naan] was great but the [curry] was bland.", "+-"),
        ("The [naan] was great and the [curry] was bland.", "+-"),
        ("Although the [curry] was bland, the [naan] was great.", "-+"),
        ("The [naan] was not bad at all.", "+"),
        ("The [naan] wasn’t very good.", "-"),
        ("THE [NAAN] WASNT FRESH OR TASTY", "-"),
        ("The [naan] was not only fresh but delicious.", "+"),
        ("I wish the [naan] was fresh.", "-"),
        ("You can't go wrong with the [naan].", "+"),
        ("Skip the [curry], get the [naan].", "-+"),
        ("Don't skip the [naan].", "+"),
        ("The [naan] and [curry] were both dry.", "--"),
        ("Loved the [naan], [lassi] and [curry].", "+++"),
        ("Loved the [naan] and [lassi], but the [curry] was stale.", "++-"),
        ("Great [naan] and [curry].", "++"),
        ("Loved the [naan], soggy [pakora].", "+-"),
        ("The [curry] was good but far too salty.", "-"),
        ("The [curry] was pricey but delicious.", "+"),
        ("The [curry] was red, thick and delicious.", "+"),
        ("The [curry] was tasty but the service was terrible.", "+"),
        ("The waiter was rude, and the [naan] and [curry] were lovely.", "++"),
        ("I had the [curry]. It was awful.", "-"),
        ("We had the [curry] and the [naan]. Both were superb.", "++"),
        ("I had the [curry]. Yum!", "+"),
        ("I had the [curry]. The parking was awful.", "0"),
        ("The [curry] at $9.50 was a bargain.", "+"),
        ("The [naan] was tastier than the [curry].", "+0"),
        ("We ordered the [naan].", "0"),
        ("We ordered the [amazing sweet and sour soup].", "0"),
        ("The [fish and chips] was greasy.", "-"),
    ],
)
def test_each_mention_gets_the_verdict_of_its_own_clause(text, expected):
    assert verdicts(text) == expected


@pytest.mark.parametrize("word", ["bland", "soggy", "stale", "greasy", "overpriced"])
def test_food_words_are_known_in_clauses_and_whole_reviews(word):
    assert verdicts(f"The [naan] was {word}, the [curry] was tasty.") == "-+"
    bad, plain, good = load_model().stars([f"It was {word}.", "It was lunch.", "It was tasty."])
    assert bad < plain < good


def test_a_review_of_an_item_is_judged_whole():
    reviews = [
        Review("Wonderful. We stayed all day and would go again.", item="Old Fort"),
        Review("Not worth it. Dirty, crowded and a waste of money.", item="Great Palace"),
    ]
    score = score_of(reviews * 20, menu=[])
    assert score["Old Fort"] > score["Great Palace"] + 1


def test_a_name_is_no_praise_in_a_whole_review():
    names = ["Amazing Gardens", "Dismal Swamp"]
    score = score_of([Review(f"We saw the {name} on Monday.", item=name) for name in names], [])
    assert score[names[0]] == score[names[1]]


def test_another_item_in_a_review_is_judged_by_its_clause():
    score = score_of([Review("Superb, we loved it. The lassi was watery.", item="Curry")] * 5)
    assert score["Lassi"] < score["Naan"] < score["Curry"]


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
    assert score_of(["The naan was great. " * 5, *others]) == pytest.approx(once)
    regular = [Review("The naan was great.", review_id=str(n), user_id="ann") for n in range(5)]
    assert score_of([*regular, *others]) == pytest.approx(once)
    assert score_of(["The naan was great."] * 5 + others)["Naan"] > once["Naan"]


def test_a_mention_with_no_verdict_changes_nothing():
    reviews = ["The naan was great.", "The curry was bland."]
    assert score_of([*reviews, "We ordered naan."]) == score_of(reviews)


@pytest.mark.parametrize("review", [Review("We ordered naan."), Review("很好吃", item="Naan")])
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


def test_a_quote_is_the_clause_about_its_item():
    reviews = ["We came late. The naan was great but the curry was bland.", "We ordered naan."]
    assert quoted(reviews, "Naan") == [("The naan was great", True)]
    assert quoted(reviews, "Curry") == [("the curry was bland", False)]


def test_quotes_are_few_short_clear_and_distinct():
    praise = ["The naan was amazing."] * 4 + [
        "Best naan in town.",
        "I loved their naan.",
        "What a wonderful naan that is.",
        "Perfect naan " + "that goes on " * 30,
    ]
    quotes = quoted([*praise, "The naan was ok.", "Avoid the naan."], "Naan")
    assert [text for text, favourable in quotes if not favourable] == ["Avoid the naan"]
    assert len(quotes) == len(set(quotes)) == 4
    assert max(len(text) for text, _ in quotes) < 40


def test_a_whole_review_is_quoted_by_its_clearest_sentence():
    reviews = [
        Review("We went on Monday. The view is stunning. We loved it.", item="Fort"),
        Review("We took a bus. An awful waste of money. The cafe was nice.", item="Fort"),
    ]
    assert sorted(favourable for _, favourable in quoted(reviews, "Fort", [])) == [False, True]
    assert ("An awful waste of money", False) in quoted(reviews, "Fort", [])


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


def test_batches_change_nothing_and_report_progress(monkeypatch):
    reviews = [
        "The naan was not",
        "Great curry",
        Review("Lovely, but too sweet.", item="Lassi"),
    ] * 3
    _, together = scored(reviews)
    monkeypatch.setattr(passages, "_BATCH_CHARACTERS", 1)
    shares = []
    _, apart = scored(reviews, on_progress=lambda message, share: shares.append(share))
    assert apart.score == pytest.approx(together.score)
    assert shares == sorted(shares)
    assert len(set(shares)) == len(reviews) + 1
    assert shares[-1] == 1


def test_progress_can_cancel():
    def cancel(message, share):
        if share > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        scored(["Great naan."], on_progress=cancel)


def test_fitting_learns_new_words_and_survives_saving(tmp_path):
    examples = [Example(0, "town", "so zorpy", 1.0), Example(0, "town", "so blarg", 0.0)] * 20
    model = fit(examples)
    save_model(model, tmp_path / "weights.npz")
    texts = ["zorpy", "blarg", "delicious", "soggy"]
    stars = load_model(tmp_path / "weights.npz").stars(texts)
    assert stars == pytest.approx(model.stars(texts), abs=0.01)
    assert (stars > 3).tolist() == [True, False, True, False]


def test_the_scheme_is_light_to_ship_and_import():
    assert WEIGHTS_FILE.stat().st_size < 2_000_000
    code = "import sys, modeling.items.schemes.opinion; print({'scipy', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

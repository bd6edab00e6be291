import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from modeling.common.errors import InputError, SchemeUnavailableError
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review
from modeling.schemes import SCHEMES, schemes_named
from modeling.schemes.ranking import prepare, rank_reviews
from tests.support.reference_samr import DenseSamr
from tests.support.samples import PAPER_SCHEMES, planted_reviews

REVIEWS = planted_reviews(reviews=90, venues=3)
AT_VENUE = defaultdict(Counter)
for _review in REVIEWS:
    AT_VENUE[_review.venue_id].update(_review.text.split())
EVERYWHERE = sum(AT_VENUE.values(), Counter())


def ranked(reviews, scheme, **settings):
    context = prepare(reviews, RankSettings(**{"topics": 3, "min_count": 1} | settings))
    return context, rank_reviews(context, SCHEMES[scheme])


def by_id(reviews, scheme, **settings):
    context, ranking = ranked(reviews, scheme, **settings)
    ids = [context.corpus.reviews[place].review_id for place in ranking.order]
    pairs = zip(ranking.rank[ranking.order].tolist(), ranking.score_list(), strict=True)
    return dict(zip(ids, pairs, strict=True))


def scipy_chi2(venue, word, correction):
    a, b = AT_VENUE[venue][word], EVERYWHERE[word] - AT_VENUE[venue][word]
    c = AT_VENUE[venue].total() - a
    table = [[a, b], [c, EVERYWHERE.total() - a - b - c]]
    return chi2_contingency(table, correction=correction).statistic


WORD_SCORES = {
    "chi2": lambda venue, word: scipy_chi2(venue, word, correction=False),
    "yates": lambda venue, word: scipy_chi2(venue, word, correction=True),
    "tfidf": lambda venue, word: (
        AT_VENUE[venue][word] * math.log(3 / sum(word in words for words in AT_VENUE.values()))
    ),
}


@pytest.mark.parametrize("scheme", WORD_SCORES)
@pytest.mark.parametrize(("aggregate", "combine"), [("mean", np.mean), ("max", max)])
def test_baselines_agree_with_scipy_and_plain_arithmetic(scheme, aggregate, combine):
    found = by_id(REVIEWS, scheme, aggregate=aggregate)

    for review in REVIEWS:
        words = [WORD_SCORES[scheme](review.venue_id, word) for word in review.text.split()]
        assert found[review.review_id][1] == pytest.approx(combine(words), abs=1e-8)


@pytest.mark.parametrize(("scheme", "topic_weight"), [("samr-vt", 1), ("samr-v", 0)])
def test_samr_schemes_follow_equations_12_and_13(scheme, topic_weight):
    context, ranking = ranked(REVIEWS, scheme)
    corpus, model = context.corpus, context.samr
    phi_venue = DenseSamr(corpus, 3, 1.0).facets_of(model)["phi_venue"]

    for place, review in enumerate(corpus.reviews):
        words = [corpus.vocabulary.index(word) for word in review.text.split()]
        offset = topic_weight * model.phi_topic[model.topic[place], words]
        expected = np.mean(phi_venue[corpus.venue[place], words] - offset)
        assert ranking.scores.review[place] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("scheme", PAPER_SCHEMES)
def test_every_review_is_ranked_and_those_with_no_known_word_come_last(scheme):
    wordless = [Review("🙂", "emoji", "v0"), Review("and the", "stop", "v0")]
    reviews = [*wordless, Review("!!!", "alone", "own venue"), *REVIEWS]

    found = by_id(reviews, scheme)

    at_v0 = sorted(found[review.review_id] for review in reviews if review.venue_id == "v0")
    assert [rank for rank, _ in at_v0] == list(range(1, 33))
    scores = [score for _, score in at_v0[:30]]
    assert scores == sorted(scores, reverse=True)
    assert {found["emoji"][0], found["stop"][0]} == {31, 32}
    assert found["alone"][0] == 1
    assert all(score is None or math.isfinite(score) for _, score in found.values())


@pytest.mark.parametrize("scheme", PAPER_SCHEMES)
def test_nothing_depends_on_file_order_not_even_ties(scheme):
    twins = [review._replace(review_id=f"twin-{review.review_id}") for review in REVIEWS[:20]]
    reviews = REVIEWS + twins

    assert by_id(random.Random(1).sample(reviews, len(reviews)), scheme) == by_id(reviews, scheme)


def test_samr_needs_no_users_or_categories():
    context, ranking = ranked([r._replace(user_id="", category="") for r in REVIEWS], "samr-vt")

    assert np.isfinite(ranking.scores.review).all()
    assert "user_topic" not in context.samr.sparsity()


@pytest.mark.parametrize("scheme", ["chi2", "yates", "tfidf", "samr-v"])
def test_a_scheme_that_compares_venues_refuses_a_single_one(scheme):
    with pytest.raises(SchemeUnavailableError, match=f"{scheme} cannot .* only one venue"):
        ranked([review._replace(venue_id="one") for review in REVIEWS], scheme)


@pytest.mark.parametrize("scheme", PAPER_SCHEMES[:-1])
def test_too_little_vocabulary_is_named(scheme):
    with pytest.raises(SchemeUnavailableError, match=r"too little vocabulary.*minimum count"):
        ranked(REVIEWS, scheme, min_count=1000)


def test_a_scheme_that_tells_no_reviews_apart_says_so():
    reviews = [Review("good soup", f"{venue}{n}", venue) for venue in "ab" for n in range(3)]

    with pytest.raises(SchemeUnavailableError, match="the same score"):
        ranked(reviews, "tfidf")


def test_random_follows_its_seed_and_needs_no_vocabulary():
    first, again, other = (by_id(REVIEWS, "random", seed=s, min_count=1000) for s in (1, 1, 2))

    assert first == again != other


def test_an_unknown_scheme_is_refused_with_the_list():
    with pytest.raises(InputError, match="samr-vt, samr-v, chi2, yates, tfidf, random"):
        schemes_named(["lda"], SCHEMES)


@pytest.mark.parametrize("bad", [{"topics": 1}, {"seed": -1}, {"penalty": math.nan}])
def test_settings_outside_their_limits_are_refused(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be between"):
        RankSettings(**bad)

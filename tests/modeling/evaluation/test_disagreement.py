import warnings
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, spearmanr

from modeling.common.errors import InputError
from modeling.common.settings import PairSettings
from modeling.evaluation.correlation import average_ranks, spearman
from modeling.evaluation.disagreement import choose_pairs, most_opposed
from modeling.text.words import wording_key

NAN = float("nan")
score = st.integers(0, 6).map(float)


def choose(scores, texts=None, seed=None, avoid=(), **settings):
    """`scores` holds a list of (first score, second score) for each venue."""
    venue = np.repeat(np.arange(len(scores)), list(map(len, scores)))
    first, second = np.array([both for reviews in scores for both in reviews], float).T
    texts = texts or [f"text {place}" for place in range(len(venue))]
    chosen = PairSettings(**{"min_reviews": 2} | settings)
    return choose_pairs(
        *(venue, first, second, lambda places: [texts[p] for p in places], chosen),
        sample_by=None if seed is None else np.random.default_rng(seed),
        avoid=[frozenset(map(wording_key, pair)) for pair in avoid],
    )


@given(st.lists(st.tuples(st.integers(0, 3), score, score), min_size=1, max_size=40))
def test_ranks_and_spearman_agree_with_scipy(rows):
    group, first, second = map(np.array, zip(*rows, strict=True))
    ranks = average_ranks(group, first), average_ranks(group, second)

    rho = spearman(group, *ranks, 4)

    for number in range(4):
        inside = group == number
        assert ranks[0][inside].tolist() == rankdata(-first[inside]).tolist()
        with warnings.catch_warnings(action="ignore"):
            expected = spearmanr(first[inside], second[inside]).statistic
        assert rho[number] == pytest.approx(expected, nan_ok=True)


@given(st.lists(st.tuples(score, score, st.sampled_from("abcdef")), min_size=2, max_size=14))
def test_each_pair_is_the_best_that_a_search_of_all_remaining_pairs_finds(rows):
    first, second, texts = zip(*rows, strict=True)
    by_first, by_second = rankdata(np.negative(first)), rankdata(np.negative(second))
    gaps = {
        (a, b): by_first[b] - by_first[a] + by_second[a] - by_second[b]
        for a, b in permutations(range(len(rows)), 2)
        if first[a] > first[b] and second[a] < second[b] and texts[a] != texts[b]
    }
    if not gaps:
        with pytest.raises(InputError, match="Found 0 of"):
            choose([[row[:2] for row in rows]], texts)
        return

    pairs = choose([[row[:2] for row in rows]], texts).pairs

    for pair in pairs:
        assert pair.rank_gap == gaps[pair.review_a, pair.review_b] == max(gaps.values())
        used = {pair.review_a, pair.review_b}
        gaps = {
            (a, b): gap
            for (a, b), gap in gaps.items()
            if not used & {a, b} and {texts[a], texts[b]} != {texts[one] for one in used}
        }
    assert len(pairs) == 3 or not gaps


def test_venues_go_by_signed_rho_and_small_or_undefined_ones_are_skipped():
    venues = [
        [(4, 4), (3, 3), (2, 1), (1, 2)],  # 0.8
        [(4, 1), (3, 2), (2, 3), (1, 4)],  # -1
        [(4, 1), (3, 1), (2, 1), (1, 1)],  # undefined
        [(2, 1), (1, 2)],  # too small
        [(4, 3), (3, 1), (2, 4), (1, 2)],  # 0
    ]

    selection = choose(venues, venues=2, pairs_per_venue=1, min_reviews=4)

    assert [(pair.venue, pair.spearman) for pair in selection.pairs] == [(1, -1), (4, 0)]
    assert (selection.mean_spearman, selection.shortfall) == (-0.5, "")


def test_reviews_that_either_scheme_left_unscored_take_no_part():
    (pair,) = choose([[(9, NAN), (2, 1), (1, 2), (NAN, 9)]], min_reviews=4).pairs

    assert (pair.review_a, pair.review_b, pair.spearman, pair.rank_gap) == (1, 2, -1, 2)


def test_texts_that_differ_only_in_case_or_spacing_count_as_equal():
    (pair,) = choose([[(3, 1), (2, 2), (1, 3)]], ["So good", "other", " so  GOOD"]).pairs

    assert 1 in (pair.review_a, pair.review_b)


def test_a_shortfall_gives_its_reasons():
    shortfall = choose([[(2, 1), (1, 2)], [(1, 1), (1, 2)]]).shortfall

    assert shortfall.startswith("Found 1 of the 90 pairs asked for. Only 2 venues have 2 reviews")
    assert "undefined in 1 venue" in shortfall
    assert "too few reviews in opposite orders" in shortfall


def test_a_sample_draws_every_opposed_pair_equally_often_and_no_other():
    scores = [[(4, 1), (3, 3), (2, 2), (1, 4)], [(2, 2), (1, 1)]]

    samples = [choose(scores, seed=seed, venues=1, pairs_per_venue=1) for seed in range(1000)]

    drawn = Counter((one.pairs[0].review_a, one.pairs[0].review_b) for one in samples)
    assert drawn.keys() == {(0, 1), (0, 2), (0, 3), (1, 3), (2, 3)}
    assert all(160 < count < 240 for count in drawn.values())


def test_a_sample_of_a_large_venue_is_typical_where_the_extremes_are_not():
    scores = [np.random.default_rng(0).random((2000, 2)).tolist()]

    sample, extremes = (choose(scores, seed=seed, pairs_per_venue=50).pairs for seed in (1, None))

    assert len({(pair.review_a, pair.review_b) for pair in sample}) == 50
    # Two random ranks of n lie n / 3 apart.
    assert np.mean([pair.rank_gap for pair in sample]) == pytest.approx(2 * 2000 / 3, rel=0.2)
    assert min(pair.rank_gap for pair in extremes) > 3000


@pytest.mark.parametrize("seed", [None, 0])
def test_a_pair_to_avoid_is_not_given_however_it_is_spaced(seed):
    scores, texts = [[(3, 1), (2, 2), (1, 3)]], ["Cold soup", "Fine", "Lovely"]
    avoid = [("lovely", " cold  SOUP"), ("Fine", "Lovely")]

    pairs = choose(scores, texts, seed=seed, avoid=avoid).pairs

    assert [(pair.review_a, pair.review_b) for pair in pairs] == [(0, 1)]


@pytest.mark.parametrize("seed", [None, 0])
def test_repeated_reviews_do_not_repeat_a_pair(seed):
    scores = [[(4, 1), (3, 2), (2, 3), (1, 4)]] * 2

    assert len(choose(scores, list("xxyyxxyy"), seed=seed).pairs) == 1


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from("abc")), max_size=30))
def test_a_venue_alone_gives_the_pairs_that_a_study_takes_though_it_reads_few_texts(reviews):
    first, second = (np.array([review[side] for review in reviews]) for side in (0, 1))

    def texts_of(places):
        return [reviews[place][2] for place in places]

    _, found = most_opposed(first, second, texts_of, 3)

    if found:
        venue, settings = np.zeros(len(reviews), int), PairSettings(min_reviews=2)
        chosen = choose_pairs(venue, first, second, texts_of, settings).pairs
        assert found == [(pair.review_a, pair.review_b) for pair in chosen]

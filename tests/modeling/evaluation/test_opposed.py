import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from modeling.evaluation.opposed import VenueRanks, random_pairs, widest_gaps, widest_pairs

few = st.integers(0, 6)


def ranks_of(first, second, wording):
    return VenueRanks(rankdata(first), rankdata(second), np.array(wording))


@given(st.lists(st.tuples(few, few, st.integers(0, 3)), min_size=1, max_size=40))
def test_the_widest_gaps_are_those_of_a_search_of_all_pairs(rows):
    ranks = ranks_of(*zip(*rows, strict=True))
    lean = ranks.second - ranks.first

    gaps = widest_gaps(ranks)

    for a, gap in enumerate(gaps):
        assert gap == max((lean[a] - lean)[ranks.opposed(a, slice(None))], default=0)


def test_a_review_that_is_everyones_best_partner_does_not_cause_a_test_of_each(monkeypatch):
    places, tested, opposed = np.arange(5000), [], VenueRanks.opposed
    second = np.array([*places[:-1], -1])
    monkeypatch.setattr(VenueRanks, "opposed", lambda *given: tested.append(1) or opposed(*given))

    pairs = widest_pairs(ranks_of(places, second, places), 3, {})

    assert pairs == [(0, 4999, 5000)]
    assert len(tested) < 400


def test_a_random_sample_finds_the_few_opposed_pairs_of_a_large_venue():
    places = np.arange(20_000)
    first, second = places // 2, places // 2
    second[[5, 17_001]] += 2
    ranks = ranks_of(first, second, places)

    pairs = random_pairs(ranks, 50, {}, np.random.default_rng(0))

    assert sorted(pair[:2] for pair in pairs) == [(5, 6), (5, 7), (17001, 17002), (17001, 17003)]

"""The second paper's method and its baselines, on invented reviews."""

import gc
import re
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.common.errors import SchemeUnavailableError
from modeling.common.settings import ItemSettings
from modeling.files.reviews import Review
from modeling.items import line, network
from modeling.items.base import ItemContext, Mentions, VenueItems
from modeling.items.line_kernels import alias_table, ascend, draw_samples
from modeling.items.network import build_network
from modeling.items.positive_words import POSITIVE_WORDS
from modeling.items.schemes import adjectives, embedding, frequency, positive, shuffle

ITEMS = ["green curry", "naan", "rice"]
NETWORK_SCHEMES = [embedding, positive, adjectives]
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def venue_of(texts, venue_id="a", unnamed=()):
    """`unnamed` holds the (review, item) of each empty mention."""
    rows = [(review, item, 0, 0) for review, item in unnamed] + [
        (review, ITEMS.index(found[0]), *found.span())
        for review, text in enumerate(texts)
        for found in re.finditer("|".join(ITEMS), text)
    ]
    mentions = Mentions(
        *np.array(sorted(rows, key=lambda row: row[0]), int).reshape(-1, 4).T,
        np.full(len(rows), np.nan),
        np.ones(len(rows), bool),
    )
    reviews = [Review(text, venue_id=venue_id) for text in texts]
    return VenueItems(venue_id, reviews, ITEMS, np.full(len(texts), -1), mentions)


def diner(venue_id="a"):
    """The naan is praised. The curry is mentioned twice as often, and never kindly."""
    random = np.random.default_rng(0)
    praise = ["tasty", "crispy", "delicious", "fluffy", "oven", "garlic"]
    blame = ["bland", "cold", "soggy", "greasy", "bowl", "waited"]
    return venue_of(
        [
            f"The {item} was {' and '.join(random.permutation(words)[:3])}."
            for item, words, times in (("naan", praise, 20), ("green curry", blame, 40))
            for _ in range(times)
        ],
        venue_id,
    )


def scores_of(scheme, *venues, **chosen):
    found = scheme.SCHEME.score(ItemContext(list(venues), ItemSettings(**chosen)))
    return [scores.score.tolist() for scores in found]


def edges_of(built):
    names = ITEMS + built.stems
    rows = zip(built.first, built.second, built.weight, strict=True)
    return {frozenset((names[a], names[b])): weight for a, b, weight in rows}


def test_a_mention_is_one_token_among_stems_and_stop_words_take_no_room():
    built = build_network(venue_of(["We LOVED the green curry, and its spices", "Loving"]), 1, 1)
    assert built.stems == ["love", "spice"]
    assert built.counts.tolist() == [1, 0, 0, 2, 1]
    assert edges_of(built) == {
        frozenset(("love", "green curry")): 1,
        frozenset(("green curry", "spice")): 1,
    }


@quick
@given(
    st.lists(st.lists(st.sampled_from([*ITEMS, "the", "hot", "oven", "good"]), max_size=9)),
    st.integers(1, 5),
    st.integers(1, 4),
)
def test_the_network_matches_a_plain_count(reviews, window, min_count):
    counts = Counter(word for words in reviews for word in words if word != "the")
    expected = Counter()
    for words in reviews:
        kept = [word for word in words if word in ITEMS or counts[word] >= min_count]
        for place, word in enumerate(kept):
            expected.update(frozenset((word, near)) for near in kept[place + 1 :][:window])
    built = build_network(venue_of([" ".join(words) for words in reviews]), window, min_count)
    assert edges_of(built) == {pair: n for pair, n in expected.items() if len(pair) == 2}
    assert built.counts.tolist() == [counts[name] for name in ITEMS + built.stems]


@quick
@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=40).filter(any))
def test_an_alias_table_gives_each_weight_its_share(weights):
    table = alias_table(np.array(weights, float))
    kept = table[:, 0] / 2**32
    shares = (kept + np.bincount(table[:, 1], 1 - kept, len(weights))) / len(weights)
    assert shares == pytest.approx(np.array(weights) / sum(weights), abs=1e-8)


def test_samples_follow_the_weights_in_both_directions_however_they_are_batched():
    ends = np.array([[0, 1], [1, 2]], np.uint32)
    tables = alias_table(np.array([3.0, 1])), alias_table(np.array([1.0, 0, 4]))
    samples, tail = np.empty((40_000, 4), np.uint32), np.empty((10, 4), np.uint32)
    draw_samples(0, np.uint64(7), ends, *tables, samples)
    draw_samples(39_990, np.uint64(7), ends, *tables, tail)

    def shares(pairs):
        return {pair: n / len(pairs) for pair, n in Counter(map(tuple, pairs.tolist())).items()}

    edges = {(0, 1): 3 / 8, (1, 0): 3 / 8, (1, 2): 1 / 8, (2, 1): 1 / 8}
    independent = {(0, 0): 0.04, (0, 2): 0.16, (2, 0): 0.16, (2, 2): 0.64}
    assert shares(samples[:, :2]) == pytest.approx(edges, abs=0.01)
    assert shares(samples[:, 2:]) == pytest.approx(independent, abs=0.01)
    assert np.array_equal(tail, samples[-10:])


@quick
@given(st.integers(0, 1000), st.sampled_from([8, 13, 64, 100]), st.integers(1, 6))
def test_a_step_follows_the_gradient_of_the_objective(seed, dimensions, negatives):
    random = np.random.default_rng(seed)
    start = random.normal(0, dimensions**-0.5, (5, dimensions))
    sample = random.integers(5, size=2 + negatives)  # with repeats, as in training

    def objective(vectors):
        dots = vectors[sample[1:]] @ vectors[sample[0]]
        return -np.logaddexp(0, -dots[0]) - np.logaddexp(0, dots[1:]).sum()

    nudges = 1e-6 * np.eye(start.size).reshape(-1, *start.shape)
    gradient = [(objective(start + nudge) - objective(start - nudge)) / 2e-6 for nudge in nudges]
    vectors = start.astype(np.float32)
    ascend(vectors, sample[None].astype(np.uint32), 0.001)
    assert (vectors - start).ravel() / 0.001 == pytest.approx(gradient, abs=0.02)


def test_the_score_weighs_cosines_by_count_and_ignores_those_below_zero():
    built = build_network(venue_of(["naan good good good", "green curry tasty"]), 3, 1)
    vectors = np.array([[-3, 4], [6, 8], [1, 1], [2, 0], [0, 5]], np.float32)
    found = embedding.closeness(built, vectors, built.vertices_of(POSITIVE_WORDS))
    assert found == pytest.approx([0.8, 3 * 0.6 + 0.8, 0])


@pytest.mark.parametrize("seed", range(3))
def test_the_embedding_prefers_the_praised_item_to_the_frequent_one(seed):
    [[curry, naan, _]] = scores_of(embedding, diner(), seed=seed)
    assert naan > 5 * curry
    assert scores_of(frequency, diner()) == [[40, 20, 0]]


@pytest.mark.parametrize("scheme", [embedding, positive])
def test_the_positive_words_are_a_setting(scheme):
    [[curry, naan, _]] = scores_of(scheme, diner(), positive_words=frozenset({"Soggy", "bowls"}))
    assert curry > naan


def test_the_baselines_count_neighbours_within_the_window(monkeypatch):
    venue = venue_of(["tasty naan, crispy", "cold cold green curry bowl spoon good", "cold"])
    assert scores_of(positive, venue, min_count=1, window=2) == [[0, 2, 0]]
    assert scores_of(positive, venue, min_count=1, window=3) == [[1, 2, 0]]
    assert scores_of(adjectives, venue, min_count=1) == [[3, 2, 0]]
    monkeypatch.setattr(adjectives, "MOST_FREQUENT", 1)
    assert scores_of(adjectives, venue, min_count=1) == [[2, 0, 0]]


@pytest.mark.parametrize("scheme", [embedding, shuffle])
def test_a_venue_depends_on_the_seed_but_not_on_other_venues(scheme):
    alone = scores_of(scheme, diner("b"))
    assert scores_of(scheme, diner("a"), diner("b"))[1:] == alone
    assert scores_of(scheme, diner("b"), seed=1) != alone


def test_vectors_are_the_same_on_any_number_of_threads():
    networks = [build_network(diner(), window, 1) for window in (1, 2, 3)]
    one, three = (line.embed(networks, [[1], [2], [3]], ItemSettings(), threads=n) for n in (1, 3))
    assert all(map(np.array_equal, one, three))


@pytest.mark.parametrize(("most", "expected"), [(1013, 1013), (10**9, 200 * 60 * 6)])
def test_a_small_network_takes_fewer_samples_than_the_most(monkeypatch, most, expected):
    batches = []
    monkeypatch.setattr(line, "ascend", lambda _, rows, rate: batches.append((len(rows), rate)))
    scores_of(embedding, diner(), edge_samples=most)
    sizes, rates = zip(*batches, strict=True)
    assert sum(sizes) == expected
    assert list(rates) == sorted(rates, reverse=True)
    assert rates[0] == 0.025
    assert 0 < rates[-1] < 0.002


def test_a_rare_item_is_kept_and_one_with_no_neighbour_scores_zero():
    texts = ["tasty good"] * 5 + ["tasty naan", "rice", "good"]
    venue = venue_of(texts, unnamed=[(7, 0)])
    assert build_network(venue, 3, 5).linked_items.tolist() == [1]
    [[curry, naan, rice]] = scores_of(embedding, venue)
    assert curry == rice == 0
    assert np.isfinite(naan)


@pytest.mark.parametrize("scheme", NETWORK_SCHEMES)
def test_a_venue_with_nothing_to_go_on_ties_its_items(scheme):
    found = scores_of(scheme, diner(), venue_of(["naan"], "b"), venue_of(["?!"], "c"))
    assert found[1:] == [[0, 0, 0]] * 2


@pytest.mark.parametrize("scheme", NETWORK_SCHEMES)
def test_a_scheme_says_why_it_cannot_work(scheme):
    with pytest.raises(SchemeUnavailableError, match=r"at least 5 times.*Lower the minimum count"):
        scores_of(scheme, venue_of(["tasty naan"]))
    with pytest.raises(SchemeUnavailableError, match="an item named among other words"):
        scores_of(scheme, venue_of(["tasty bread"] * 5, unnamed=[(0, 1)]))


def test_schemes_share_a_network_for_as_long_as_its_venue_lives():
    context = ItemContext([diner()], ItemSettings())
    [built] = network.networks_of(context)
    assert network.networks_of(replace(context, settings=ItemSettings(seed=1)))[0] is built
    assert network.networks_of(replace(context, settings=ItemSettings(window=1)))[0] is not built
    del context
    gc.collect()
    assert not any(kept is built for kept in network._built.values())


def test_progress_rises_to_one_on_the_calling_thread():
    reports = []

    def note(message, share):
        reports.append((threading.get_ident(), share))

    embedding.score(ItemContext([diner("a"), diner("b")], ItemSettings(), note))
    threads, shares = zip(*reports, strict=True)
    assert set(threads) == {threading.get_ident()}
    assert list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_raising_from_progress_stops_the_training(monkeypatch):
    monkeypatch.setattr(line, "SAMPLES_PER_COOCCURRENCE", 10**6)
    batches = []
    monkeypatch.setattr(line, "ascend", lambda *given: batches.append(ascend(*given)))
    before = set(threading.enumerate())

    def cancel(message, share):
        if batches:
            raise InterruptedError

    venues = [diner(name) for name in "abc"]
    with pytest.raises(InterruptedError):
        embedding.score(ItemContext(venues, ItemSettings(edge_samples=10**8), cancel))
    assert set(threading.enumerate()) <= before
    assert len(batches) < 5000  # one venue's


def test_importing_the_schemes_loads_neither_numba_nor_scipy():
    code = (
        "from modeling.items.schemes import adjectives, embedding, frequency, positive, shuffle;"
        "import sys; assert not {'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_stems_and_stop_words_are_those_of_the_venues_language():
    texts = ["Les desserts étaient délicieux et nous avons trouvé les entrées délicieuses aussi."]

    stems = build_network(venue_of(texts), window=3, min_count=1).stems

    assert [stem for stem in stems if stem.startswith("délici")] == ["délici"]
    assert {"les", "nous", "avon"}.isdisjoint(stems)

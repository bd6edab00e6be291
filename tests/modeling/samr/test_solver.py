from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from modeling.common.settings import RankSettings
from modeling.files.reviews import Review
from modeling.samr.solver import Solver, fit_samr
from modeling.samr.threads import Threads
from modeling.text.corpus import build_corpus
from tests.support.reference_samr import DEVIATIONS, DenseSamr
from tests.support.samples import planted_reviews


def corpus_of(reviews):
    return build_corpus(reviews, stop_words=frozenset(), min_count=1)


def planted_topics(corpus):
    return np.array([int(review.stars) for review in corpus.reviews])


def solved(corpus, topic, *, topics=3, penalty=1.0, sweeps):
    with Threads(1) as threads:
        solver = Solver(corpus, topics=topics, penalty=penalty, threads=threads)
        objective = [solver.update(topic) for _ in range(sweeps)]
        return solver, solver.model(objective)


def test_gradients_of_all_seven_facets_match_finite_differences():
    corpus = corpus_of(planted_reviews(reviews=30, venues=3, users=4))
    reference, topic = DenseSamr(corpus, 3, 1.0), planted_topics(corpus)
    random = np.random.default_rng(0)
    point = {name: random.normal(size=facet.shape) for name, facet in reference.start().items()}
    gradients = reference.gradients(point, reference.counts(topic))

    assert len(gradients) == 7
    for name, gradient in gradients.items():
        for index in np.ndindex(gradient.shape):
            step = np.zeros(gradient.shape)
            step[index] = 1e-5
            above = reference.log_likelihood(point | {name: point[name] + step}, topic)
            below = reference.log_likelihood(point | {name: point[name] - step}, topic)
            assert gradient[index] == pytest.approx((above - below) / 2e-5, abs=1e-5)


@pytest.mark.parametrize("penalty", [0.3, 1.0, 2.5])
def test_the_fast_m_step_reaches_the_optimum_of_dense_ista(penalty):
    corpus = corpus_of(planted_reviews(reviews=60, venues=4, users=5))
    reference, topic = DenseSamr(corpus, 3, penalty), planted_topics(corpus)
    by_ista = reference.objective(reference.ista(reference.start(), topic, 8000, 0.015), topic)

    _, model = solved(corpus, topic, penalty=penalty, sweeps=600)

    facets = reference.facets_of(model)
    assert by_ista - 1e-6 <= reference.objective(facets, topic) <= by_ista + 0.01
    # The optimality conditions, on every cell: also those that the solver screened out.
    for name, gradient in reference.gradients(facets, reference.counts(topic)).items():
        pull = penalty if name in DEVIATIONS else 0
        moved = facets[name] != 0
        assert np.abs(gradient - pull * np.sign(facets[name]))[moved].max(initial=0) < 1e-3
        assert np.abs(gradient[~moved]).max(initial=0) < pull + 1e-3


@given(seed=st.integers(0, 1000), topics=st.integers(2, 9), penalty=st.floats(0.1, 5))
def test_with_topics_fixed_the_reported_objective_is_true_and_never_falls(seed, topics, penalty):
    corpus = corpus_of(planted_reviews(seed, reviews=12, venues=1 + seed % 4, users=3))
    topic = np.random.default_rng(seed).integers(topics, size=12)  # often leaves a topic empty

    _, model = solved(corpus, topic, topics=topics, penalty=penalty, sweeps=8)

    reference = DenseSamr(corpus, topics, penalty)
    true_objective = reference.objective(reference.facets_of(model), topic)
    assert model.objective[-1] == pytest.approx(true_objective)
    assert all(later >= earlier - 1e-6 for earlier, later in pairwise(model.objective))


def test_topics_are_drawn_from_the_posterior_and_scored_under_its_mode():
    corpus = corpus_of(planted_reviews(reviews=40, length=3))
    solver, model = solved(corpus, planted_topics(corpus), penalty=3.0, sweeps=3)
    reference = DenseSamr(corpus, 3, 3.0)
    joint = np.exp(reference.log_joint(reference.facets_of(model)))

    draws = np.array([solver.draw_topics(np.full(40, u)) for u in np.linspace(0, 1, 500, False)])

    shares = np.stack([(draws == k).mean(axis=0) for k in range(3)], axis=1)
    assert shares == pytest.approx(joint / joint.sum(axis=1, keepdims=True), abs=0.003)
    assert model.topic.tolist() == joint.argmax(axis=1).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_and_venue_words_are_recovered(seed):
    corpus = corpus_of(planted_reviews(seed, topics=4, venues=20, reviews=1500))

    model = fit_samr(corpus, RankSettings(topics=4, seed=seed))

    confusion = np.zeros((4, 4))
    np.add.at(confusion, (planted_topics(corpus), model.topic), 1)
    planted, found = linear_sum_assignment(-confusion)
    assert confusion[planted, found].sum() / 1500 > 0.95
    for truth, topic in zip(planted, found, strict=True):
        top = {corpus.vocabulary[word] for word, _ in model.top_words(topic, 6)}
        assert top == {f"topic{truth}word{number}" for number in range(6)}
    dish = np.array([corpus.vocabulary.index("venue0dish")] * 2)
    at_home, elsewhere = model.phi_venue(np.array([0, 1]), dish)
    assert at_home > 2
    assert elsewhere <= 0


def test_the_fit_ends_above_the_papers_ista_schedule():
    corpus = corpus_of(planted_reviews(reviews=400))
    reference = DenseSamr(corpus, 3, 1.0)

    fast = reference.facets_of(fit_samr(corpus, RankSettings(topics=3)))

    assert reference.marginal_objective(fast) > reference.marginal_objective(reference.fit(0)[0])


def test_one_seed_gives_one_result_at_any_thread_count_even_with_fits_side_by_side():
    corpus, settings = corpus_of(planted_reviews(reviews=600)), RankSettings(topics=7, seed=3)

    with ThreadPoolExecutor() as pool:
        first, *others = pool.map(
            lambda n: fit_samr(corpus, settings, thread_count=n), [1, 2, 3, 16]
        )

    for other in others:
        for name, facet in vars(first).items():
            assert np.array_equal(facet, getattr(other, name)), name
    assert fit_samr(corpus, RankSettings(topics=7, seed=4)).objective[-1] != first.objective[-1]


def test_every_round_is_reported_and_a_higher_penalty_is_sparser():
    corpus, seen = corpus_of(planted_reviews()), []

    model = fit_samr(corpus, RankSettings(topics=3), on_round=lambda *round: seen.append(round))
    harsher = fit_samr(corpus, RankSettings(topics=3, penalty=5))

    assert seen == list(enumerate(model.objective, start=1))
    assert len(seen) == 25
    assert all(harsher.sparsity()[name] > share for name, share in model.sparsity().items())


def test_a_very_long_review_does_not_underflow():
    reviews = planted_reviews(reviews=600)
    text = " ".join(review.text for review in reviews if review.stars == "2")
    corpus = corpus_of([*reviews, Review(text, "long", "v0", stars="2")])

    _, model = solved(corpus, planted_topics(corpus), sweeps=5)

    assert corpus.lengths.max() > 500
    assert model.topic[corpus.lengths.argmax()] == 2

import math
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import eigh
from scipy.special import expit
from scipy.stats import multivariate_normal

from modeling.common.arrays import offsets_of, rows_of
from modeling.common.errors import SchemeUnavailableError
from modeling.common.settings import RankSettings
from modeling.files.reviews import Review, read_reviews
from modeling.schemes.outlier import SCHEME, plda
from modeling.schemes.ranking import prepare, rank_reviews
from tests.support.samples import DEMO_FILE, ROOT

PIZZA = [
    "The margherita has a thin, crisp crust.",
    "Best pepperoni slice in town.",
    "Too much cheese on my calzone.",
    "Our pizza arrived hot from the wood oven.",
    "Garlic bread and tomato sauce are homemade.",
    "Try the deep dish with sausage and mushrooms.",
    "Tasty pasta, but the pizza dough was soggy.",
    "They deliver large pies with plenty of toppings.",
]
DENTIST = [
    "The dentist filled my cavity without pain.",
    "A gentle hygienist cleaned my teeth.",
    "My root canal took two appointments.",
    "They pulled my wisdom tooth in ten minutes.",
    "The crown fits and my gums have healed.",
    "Dental x-rays were covered by my insurance.",
]
GARAGE = [
    "The mechanic replaced my brakes in a day.",
    "A quick oil change and tyre rotation.",
    "They fixed the transmission of my old truck.",
    "My car's engine runs well after the repair.",
]


def at(venue, texts, **fields):
    return [Review(text, f"{venue}{n}", venue, **fields) for n, text in enumerate(texts)]


def ranked(reviews, venue=None):
    """Texts and scores, the worst fit first."""
    context = prepare(reviews, RankSettings())
    ranking = rank_reviews(context, SCHEME)
    ordered = [context.corpus.reviews[place] for place in ranking.order]
    return [
        (review.text, score)
        for review, score in zip(ordered, ranking.score_list(), strict=True)
        if venue in (None, review.venue_id)
    ]


def clustered(seed, sizes, dimensions):
    generator = np.random.default_rng(seed)
    offsets = offsets_of(np.array(sizes))
    means = generator.normal(size=(len(sizes), dimensions))
    return means[rows_of(offsets)] + generator.normal(size=(sum(sizes), dimensions)), offsets


def unhinted_misfits(vectors, offsets):
    fitted = plda.fit_space(vectors, offsets)
    points = fitted.place(vectors, rows_of(offsets))
    no_hints = np.zeros_like(fitted.elsewhere), np.zeros(len(offsets) - 1)
    return plda.misfits(points, offsets, fitted.venue_variance, *no_hints)


@pytest.mark.parametrize(
    "background", [[], at("g", GARAGE), at("g", GARAGE) + at("d", DENTIST[3:])], ids=len
)
@pytest.mark.parametrize("strays", [1, 3])
def test_reviews_of_another_business_come_first(background, strays):
    found = ranked(at("p", PIZZA + DENTIST[:strays]) + background, "p")

    assert {text for text, _ in found[:strays]} == set(DENTIST[:strays])


@pytest.mark.parametrize("field", ["venue_name", "category"])
@pytest.mark.parametrize(("label", "strays"), [("Pizzeria", DENTIST), ("Dental clinic", PIZZA)])
def test_the_name_or_category_decides_an_even_split(field, label, strays):
    reviews = at("v", PIZZA[:4] + DENTIST[:4], **{field: label}) + at("g", GARAGE)

    assert {text for text, _ in ranked(reviews, "v")[:4]} == set(strays[:4])


def test_ids_placeholders_users_stars_and_dates_say_nothing():
    texts = PIZZA + DENTIST[:2]
    described = at("dental clinic", texts, user_id="ann", stars="1", date="2020-01-01")
    unnamed = read_reviews("\n".join(["text", *(f'"{text}"' for text in texts)]).encode()).reviews

    assert ranked(described) == ranked(unnamed) == ranked(at("v", texts))


def test_a_review_with_no_word_comes_last_and_moves_no_other():
    reviews = at("p", [*PIZZA, "and the", "zxqv", "很好"]) + at("alone", GARAGE[:1])
    wordless = [Review("🙂", "emoji", "p"), Review("5/5 !!!", "digits", "b")]

    found = ranked(reviews + wordless)

    assert ranked(reviews + wordless, "p")[-1] == ("🙂", None)
    assert dict(found) == dict(ranked(reviews)) | {"🙂": None, "5/5 !!!": None}
    assert all(math.isfinite(dict(found)[review.text]) for review in reviews)


@pytest.mark.parametrize(
    ("reviews", "reason"),
    [
        (at("v", ["🙂", "!!!"]), "two reviews with words"),
        (at("v", ["Good soup", "!!!"]), "two reviews with words"),
        (at("v", ["Good soup"] * 3) + at("w", ["Good soup"]), "two reviews with different words"),
        (at("p", PIZZA[:1]) + at("g", GARAGE[:1]), "the same score"),
    ],
)
def test_it_says_why_it_cannot_rank(reviews, reason):
    with pytest.raises(SchemeUnavailableError, match=f"outlier cannot rank .*{reason}"):
        ranked(reviews)


def test_file_order_changes_nothing_and_copies_tie():
    reviews = at("p", PIZZA + PIZZA[:3], venue_name="Luigi's") + at("g", GARAGE, category="Auto")

    found = ranked(reviews)

    assert ranked(random.Random(1).sample(reviews, len(reviews))) == found
    assert len(set(found)) == len(PIZZA + GARAGE)


def test_the_number_of_threads_changes_nothing():
    program = """
import sys
from modeling.schemes.ranking import prepare, rank_reviews
from modeling.files.reviews import read_reviews
from modeling.schemes.outlier import SCHEME
from modeling.common.settings import RankSettings
assert not {"scipy", "numba", "onnxruntime", "tokenizers"} & set(sys.modules)
reviews = read_reviews(sys.stdin.buffer.read()).reviews[:150]
print(rank_reviews(prepare(reviews, RankSettings()), SCHEME).score_list())
"""
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", program],
            input=DEMO_FILE.read_bytes(),
            cwd=ROOT,
            env=os.environ | {"OPENBLAS_NUM_THREADS": threads},
        )
        for threads in "12"
    )

    assert one == two


def test_the_space_solves_the_shrunken_eigenproblem():
    vectors, offsets = clustered(0, [30, 1, 12, 57], dimensions=70)
    groups = np.split(vectors, offsets[1:-1])
    means = np.array([group.mean(axis=0) for group in groups])
    total = np.cov(vectors.T, bias=True)
    scatter = np.cov((vectors - means[rows_of(offsets)]).T, bias=True)
    trust = plda.MOST_WITHIN_TRUST * 100 / (100 + plda.HALF_TRUST_REVIEWS)
    within = trust * scatter + (1 - trust) * np.diag(total).mean() * np.eye(70)
    between = np.average(
        [total - scatter, plda.GUESSED_VENUE_SHARE * total], 0, [3, plda.HALF_TRUST_VENUES]
    )
    variance = eigh(between, within, eigvals_only=True)[-plda.DIRECTIONS :]

    fitted = plda.fit_space(vectors, offsets)

    assert fitted.venue_variance == pytest.approx(variance)
    assert fitted.axes.T @ within @ fitted.axes == pytest.approx(np.eye(plda.DIRECTIONS))
    assert fitted.axes.T @ between @ fitted.axes == pytest.approx(np.diag(variance))
    assert fitted.elsewhere[0] == pytest.approx(means[1:].sum(axis=0) / 4 @ fitted.axes)


def test_misfits_agree_with_one_normal_density_for_each_review():
    points, offsets = clustered(1, [7, 1, 4], dimensions=3)
    variance, hint_weight = np.array([0.1, 1.0, 4.0]), np.array([2.0, 4.0, 0.0])
    hints = np.random.default_rng(2).normal(size=(3, 3))
    elsewhere = multivariate_normal(np.zeros(3), np.diag(1 + variance))

    def ratio(rows, weights, left_out):
        others, weights = np.delete(rows, left_out, axis=0), np.delete(weights, left_out)
        posterior = np.linalg.inv(np.diag(1 / variance) + weights.sum() * np.eye(3))
        here = multivariate_normal(posterior @ (weights @ others), np.eye(3) + posterior)
        return elsewhere.logpdf(rows[left_out]) - here.logpdf(rows[left_out])

    expected = []
    for own, hint, known in zip(np.split(points, offsets[1:-1]), hints, hint_weight, strict=True):
        weights = np.ones(len(own))
        for _ in range(plda.REFITS + 1):
            rows, all_weights = np.vstack([own, hint]), np.append(weights, known)
            scores = np.array([ratio(rows, all_weights, row) for row in range(len(own))])
            deviation = math.sqrt(scores.var() + plda.LEAST_VARIANCE)
            weights = expit(plda.STEEPNESS * (scores.mean() - scores) / deviation)
        expected.extend(scores)

    found = plda.misfits(points, offsets, variance, hint_weight[:, None] * hints, hint_weight)

    assert found == pytest.approx(expected)


@given(
    seed=st.integers(0, 1000),
    sizes=st.lists(st.integers(1, 8), min_size=1, max_size=5).filter(lambda s: sum(s) > 1),
    dimensions=st.integers(1, 20),
)
def test_scores_are_finite_whatever_the_basis_scale_or_order(seed, sizes, dimensions):
    vectors, offsets = clustered(seed, sizes, dimensions)
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(dimensions, dimensions))).Q

    scores = unhinted_misfits(vectors, offsets)
    turned = unhinted_misfits(3 * vectors[::-1] @ rotation, offsets_of(np.array(sizes[::-1])))

    assert np.isfinite(scores).all()
    assert turned[::-1] == pytest.approx(scores, abs=1e-6)


def test_one_very_large_venue_still_shows_its_strays():
    vectors = np.random.default_rng(0).normal(size=(50_000, 8)) + 10
    vectors[:5] -= 20

    scores = unhinted_misfits(vectors, np.array([0, len(vectors)]))

    assert set(np.argsort(-scores)[:5]) == set(range(5))

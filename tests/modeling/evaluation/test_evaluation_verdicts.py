from itertools import permutations

import numpy as np
import pytest

from modeling.common.settings import RankSettings
from modeling.evaluation import experiments
from modeling.evaluation.experiments import Contest, GradedExperiment
from modeling.evaluation.metrics import average_precision, chance_ndcg, ndcg, precision
from modeling.evaluation.report import build_report
from modeling.evaluation.significance import permutation_p, shuffle_means
from modeling.evaluation.trials import NDCG5, trial_of
from modeling.files.reviews import Review
from modeling.reader.fitted import count_fitted, save_fitted
from modeling.schemes import SCHEMES

SKEWED = np.array([2.0, 1] + [0] * 23)


def venues_of(count, grades=SKEWED):
    return [{f"{venue}-{n}": grade for n, grade in enumerate(grades)} for venue in range(count)]


def report_on(skills, venues=30, fitted=(), seed=0):
    """A scheme scores a review by its skill times the grade, plus noise."""
    random = np.random.default_rng(seed)
    orders = {
        name: SKEWED[np.argsort(random.normal(size=(venues, len(SKEWED))) - skill * SKEWED)]
        for name, skill in skills.items()
    }
    trial = trial_of(venues_of(venues), orders, [NDCG5], {})
    named = [(str(number), "") for number in range(venues)]
    return build_report([trial], [NDCG5], headline=NDCG5, venues=named, notes=[], fitted=fitted)


@pytest.mark.parametrize("measure", [ndcg, precision, average_precision])
def test_rows_of_orders_measure_as_each_does_alone(measure):
    orders = np.random.default_rng(0).permuted(np.tile(SKEWED, (20, 1)), axis=1)

    assert measure(orders) == pytest.approx([measure(order) for order in orders])


def test_the_test_against_chance_agrees_with_counting_every_order():
    grades = np.array([2.0, 1, 0, 0, 0, 0])
    every, chance = ndcg(np.array(list(permutations(grades)))), chance_ndcg(grades)
    shuffled = np.array(shuffle_means(venues_of(1, grades), {"ndcg": ndcg})["ndcg"])

    for mean in np.unique(every):
        exact = np.mean(np.abs(every - chance) >= abs(mean - chance) - 1e-9)
        assert permutation_p(mean - chance, shuffled - chance) == pytest.approx(exact, abs=0.05)


@pytest.mark.parametrize(("venues", "grades"), [(100, SKEWED), (5, np.repeat([4.0, 3, 2, 1], 5))])
def test_shuffled_orders_differ_from_chance_at_most_one_time_in_twenty(venues, grades):
    shuffled = np.array(shuffle_means(venues_of(venues, grades), {"ndcg": ndcg})["ndcg"])
    orders = np.random.default_rng(0).permuted(np.tile(grades, (2000, venues, 1)), axis=2)
    chance = chance_ndcg(grades)

    found = [permutation_p(m - chance, shuffled - chance) for m in ndcg(orders).mean(axis=1)]

    assert 0.025 < np.mean(np.less(found, 0.05)) <= 0.05


def test_equal_schemes_rarely_differ_from_whichever_came_out_best():
    reports = [report_on(dict.fromkeys("abcdefgh", 1), 15, seed=seed) for seed in range(30)]

    found = [r.schemes[name]["ndcg5"].p_against_best or 1 for r in reports for name in "abcdefgh"]

    assert np.mean(np.less(found, 0.05)) <= 0.05
    assert not any(report.winner for report in reports)


def test_luck_that_repeats_in_datasets_of_the_same_reviews_is_no_finding():
    orders = np.random.default_rng(0).permuted(np.tile(SKEWED, (2, 30, 1)), axis=2)
    trial = trial_of(venues_of(30), dict(zip("ab", orders, strict=True)), [NDCG5], {})

    report = build_report([trial] * 10, [NDCG5], headline=NDCG5, notes=[])

    assert not any((report.schemes[s]["ndcg5"].p_against_best or 1) < 0.05 for s in "ab")
    assert report.comparisons[0].p_wilcoxon < 0.01 < 0.05 < report.comparisons[0].p_holm


@pytest.mark.parametrize(
    ("skills", "winner", "words"),
    [
        ({"a": 3, "b": 0.5}, "a", "a wins: it clearly beats chance and every other scheme"),
        ({"a": 1, "b": 1}, None, "beats chance, but is not clearly ahead of"),
        ({"a": 0, "random": 3}, None, "Nobody wins: no scheme clearly beats chance"),
        ({"a": -3}, None, "Nobody wins: no scheme clearly beats chance"),
        ({"random": 3}, None, "no scheme to judge"),
    ],
)
def test_the_verdict_says_who_wins_and_never_a_baseline(skills, winner, words):
    report = report_on(skills)

    assert report.winner == winner
    assert words in report.verdict
    assert report.best not in ("random", "chance")


def test_a_scheme_that_was_fitted_on_the_grades_cannot_win():
    report = report_on({"a": 3, "b": 1}, fitted=["a"])

    assert (report.winner, report.best, report.order[0]) == (None, "b", "a")
    assert report.verdict.startswith("a was fitted on these very reviews")


def test_fitted_texts_are_recognised_as_other_programs_save_them(tmp_path):
    file = tmp_path / "fitted.npy"
    save_fitted(["The waiter's cat sat in my soup.", "Cold fries"], file)

    assert count_fitted(["the waiter’s cat\r\nsat in my soup", "Cold fries", "Hot"], file) == 2


@pytest.mark.parametrize(("seen", "fitted"), [(20, ["surprise"]), (0, [])])
def test_an_evaluation_says_when_its_grades_were_fitted_on(monkeypatch, tmp_path, seen, fitted):
    reviews = [Review(str(n), "deli", "Deli", "", "", f"Invented review {n}") for n in range(40)]
    file = tmp_path / "fitted.npy"
    save_fitted([review.text for review in reviews[:seen]], file)
    monkeypatch.setattr(experiments, "count_fitted", lambda texts: count_fitted(texts, file))
    contest = Contest(reviews, [SCHEMES["surprise"], SCHEMES["chi2"]], RankSettings())

    experiment = GradedExperiment(contest, {review.review_id: 1 for review in reviews})

    assert experiment.fitted == fitted
    assert ("fitted on 20 of the 40 graded" in experiment.notes[-1]) == bool(seen)

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from modeling.common.errors import InputError
from modeling.common.settings import MixSettings, RankSettings
from modeling.evaluation import metrics
from modeling.evaluation.experiments import Contest, GradedExperiment, PseudoVenueExperiment
from modeling.evaluation.pseudo_venues import draw_pseudo_venues, mix
from modeling.evaluation.report import build_report
from modeling.evaluation.trials import MAP, Trial
from modeling.files.reviews import Review
from modeling.schemes import SCHEMES
from modeling.schemes.base import Scheme, Scores
from modeling.schemes.outside import outside_scheme

CATEGORIES = ["Cafe"] * 5 + ["Bar"] * 4 + ["Inn"] * 3 + ["Gym"] * 2 + ["Zoo"] * 2 + [""]
REVIEWS = [
    Review(f"about venue{v} number{n}", f"{v}-{n}", f"v{v}", category=category)
    for v, category in enumerate(CATEGORIES)
    for n in range(18)
]
HOME = {review.review_id: review for review in REVIEWS}


def pseudo(reviews=REVIEWS, schemes=(), **settings):
    return PseudoVenueExperiment(Contest(reviews, schemes, RankSettings()), MixSettings(**settings))


def mixed(experiment, number=0, seed=0):
    reviews = experiment.contest.reviews
    drawn = draw_pseudo_venues(
        reviews, experiment.plan, experiment.settings, seed=seed, number=number
    )
    grades = {review.review_id: review.planted for one in drawn for review in one.reviews}
    return sorted(mix(reviews, drawn)), grades


def report_of(experiment):
    numbers = range(experiment.trial_count)
    return experiment.report([experiment.trial(number, lambda *_: None) for number in numbers])


def test_measures_match_worked_examples():
    grades = np.array([0.0, 2, 0, 1, 0, 1])

    ideal = 3 + 1 / np.log2(3) + 1 / 2
    assert metrics.ndcg(grades) == pytest.approx((3 / np.log2(3) + 1 / np.log2(5)) / ideal)
    assert (metrics.precision(grades, 1), metrics.precision(grades)) == (0, 0.4)
    assert metrics.average_precision(grades) == pytest.approx((1 / 2 + 2 / 4 + 3 / 6) / 3)


@given(st.lists(st.integers(0, 2), min_size=1, max_size=6).filter(any))
def test_chance_is_the_mean_over_every_order(grades):
    orders = np.array(list(permutations(grades)), float)

    for name in ("ndcg", "precision", "average_precision"):
        mean = np.mean([getattr(metrics, name)(order) for order in orders])
        assert getattr(metrics, f"chance_{name}")(orders[0]) == pytest.approx(mean)


def test_sources_leave_the_corpus_and_the_rest_stay_as_background():
    reviews, grades = mixed(pseudo(pseudo_venues=3))

    graded = [review for review in reviews if review.review_id in grades]
    assert sorted(Counter((r.venue_id, grades[r.review_id]) for r in graded).values()) == (
        [5] * 3 + [15] * 3
    )
    for review in graded:
        home, planted = HOME[review.review_id], grades[review.review_id]
        assert home.category in (["Gym", "Zoo"] if planted else ["Cafe", "Bar", "Inn"])
        assert review.category in ("Cafe", "Bar", "Inn")
        assert (review.venue_id != home.venue_id) == planted
    sources = {HOME[review_id].venue_id for review_id in grades}
    assert len(sources) == 6
    assert set(reviews) - set(graded) == {r for r in REVIEWS if r.venue_id not in sources}


def test_mixing_follows_the_seed_and_the_dataset_number_and_not_file_order():
    experiment = pseudo(pseudo_venues=3)

    assert mixed(experiment) == mixed(pseudo(REVIEWS[::-1], pseudo_venues=3))
    assert mixed(experiment, number=1) != mixed(experiment) != mixed(experiment, seed=1)


def test_too_few_venues_make_fewer_pseudo_venues_and_say_so():
    assert "Only 4 pseudo-venues can be made" in pseudo().plan.notes[1]


def test_without_categories_any_two_venues_are_mixed():
    experiment = pseudo([review._replace(category="") for review in REVIEWS])

    assert "any two venues" in experiment.plan.notes[0]
    assert len(mixed(experiment)[1]) == 8 * 20


def test_categories_can_be_chosen():
    _, grades = mixed(pseudo(large_categories=("Zoo",), small_categories=("Inn",)))

    assert {(HOME[i].category, grade) for i, grade in grades.items()} == {("Zoo", 0), ("Inn", 1)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"own_reviews": 19}, "No pseudo-venue can be made"),
        ({"large_categories": ("Spa",)}, "No venue has the category 'Spa'"),
        ({"large_categories": ("Bar",), "small_categories": ("Bar",)}, "both large and small"),
    ],
)
def test_a_design_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        pseudo(**settings)


def test_schemes_see_the_mixed_corpus_and_chance_has_its_known_value():
    def knows_homes(context):
        strays = [HOME[r.review_id].venue_id != r.venue_id for r in context.corpus.reviews]
        return Scores(np.array(strays, float))

    report = report_of(pseudo(schemes=[Scheme("oracle", "", "", knows_homes), SCHEMES["random"]]))

    means = {name: [f.mean for f in figures.values()] for name, figures in report.schemes.items()}
    assert means["oracle"] == [1, 1, 1]
    assert means["chance"] == pytest.approx([0.25, 0.25, 0.3525], abs=5e-5)
    assert (report.order[0], report.unit_count) == ("oracle", 10)
    assert report.schemes["oracle"]["map"].p_against_chance == 1 / 2000
    assert report.winner == "oracle"


def test_deviations_intervals_and_tests_agree_with_scipy():
    a, b = np.random.default_rng(0).uniform([[0.4], [0.3]], [[0.7], [0.6]], (2, 12)).tolist()
    values = {"chance": {"map": [0.35] * 12}, "b": {"map": b}, "a": {"map": a}}
    venues = [(str(number), "") for number in range(12)]

    report = build_report([Trial(values, {})], [MAP], headline=MAP, venues=venues, notes=[])

    figure = report.schemes["b"]["map"]
    assert figure.deviation == pytest.approx(np.std(b, ddof=1))
    assert figure.interval == pytest.approx(tuple(stats.ttest_1samp(b, 0).confidence_interval()))
    assert figure.p_against_best == pytest.approx(stats.wilcoxon(a, b).pvalue)
    assert report.schemes["a"]["map"].p_against_best is None


def test_grades_measure_graded_reviews_of_venues_that_have_a_grade_above_zero():
    grades = {"0-0": 0, "0-1": 2, "0-2": 0, "1-0": 1, "1-1": 0, "2-0": 0, "elsewhere": 2}
    scores = {"0-9": 9, "0-0": 3, "0-1": 2, "0-2": 1, "1-0": 2e-12, "1-1": 1e-12}
    schemes = [outside_scheme("mine", scores.copy), outside_scheme("other", {"x": 1}.copy)]

    report = report_of(GradedExperiment(Contest(REVIEWS, schemes, RankSettings()), grades))

    assert report.unit_count == 2
    assert report.schemes["mine"]["ndcg5"].mean == pytest.approx((1 / np.log2(3) + 1) / 2)
    assert "none of its review ids" in report.unavailable["other"]
    assert "Ignored 1 grade" in report.notes[1]
    assert "mine has no score for 1 of 6 reviews" in report.notes[2]

import csv
import io
import json
import re
from dataclasses import asdict, replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings, MixSettings, RankSettings
from modeling.evaluation.experiments import Contest, experiment_of, run_experiment
from modeling.evaluation.items import evaluate_items, item_statistics
from modeling.evaluation.pseudo_venues import MIXED_COLUMNS
from modeling.evaluation.report import Report, build_report
from modeling.evaluation.results import Results
from modeling.evaluation.significance import holm, wilcoxon_p
from modeling.evaluation.tables import latex_text
from modeling.evaluation.trials import MAP, NDCG5, Trial, trial_of
from modeling.files.reviews import Review
from modeling.items.preparing import prepare_items
from modeling.items.ranking import rank_items
from modeling.items.schemes import ITEM_SCHEMES
from modeling.reader.reading import Reader
from modeling.schemes import SCHEMES
from modeling.schemes.ranking import prepare, rank_reviews

WORDS = np.random.default_rng(0).choice([f"word{n}" for n in range(40)], (12, 18, 4))
REVIEWS = [
    Review(
        " ".join(WORDS[v, n]), f"v{v}-{n}", f"v{v}", f"R&B {v}", "ab"[v > 5], item=f"dish of {v}"
    )
    for v in range(12)
    for n in range(18)
]
SETTINGS = RankSettings(min_count=1)


def experiment(seed=0, grades=None):
    contest = Contest(REVIEWS, [SCHEMES["chi2"], SCHEMES["tfidf"]], replace(SETTINGS, seed=seed))
    return experiment_of(contest, MixSettings(datasets=3, pseudo_venues=4), grades)


def exported(number, seed=0):
    rows = experiment(seed).mixed_rows(number)
    return [dict(zip(MIXED_COLUMNS, row, strict=True)) for row in rows]


def scores_by(scheme, seed=0):
    """As an outside program would: from the exported rows alone."""
    scores = {}
    for number in range(3):
        reviews = [
            Review(**{name: row[name] for name in MIXED_COLUMNS[:-2]})
            for row in exported(number, seed)
        ]
        context = prepare(reviews, SETTINGS)
        found = rank_reviews(context, SCHEMES[scheme]).scores.review
        scores |= dict(zip((r.review_id for r in context.corpus.reviews), found, strict=True))
    return scores


def records(table):
    return list(csv.DictReader(io.StringIO(table.csv())))


@pytest.fixture(scope="module")
def results():
    return run_experiment(experiment())


def test_the_values_of_pseudo_venues_add_up_to_those_of_datasets_and_to_the_mean(results):
    venues = [row for row in records(results.table("pseudo-venues")) if row["scheme"] == "chi2"]
    datasets = [row for row in records(results.table("datasets")) if row["scheme"] == "chi2"]

    by_dataset = np.reshape([float(row["map"]) for row in venues], (3, 4)).mean(axis=1)
    assert [float(row["map"]) for row in datasets] == pytest.approx(by_dataset)
    assert results.report.schemes["chi2"]["map"].mean == pytest.approx(by_dataset.mean())


def test_a_pseudo_venue_shows_its_sources_and_the_ranks_behind_its_value(results):
    table = results.pseudo_venue(2, 3)

    rows = records(table)
    assert [row["planted"] for row in rows] == ["True"] * 5 + ["False"] * 15
    assert all(row["review_id"].startswith(f"{row['venue_id']}-") for row in rows)
    ranks = sorted(int(row["rank_chi2"]) for row in rows[:5])
    precision = np.mean([found / rank for found, rank in enumerate(ranks, start=1)])
    assert results.trials[1].values["chi2"]["map"][2] == pytest.approx(precision)
    assert re.search(r"\\textbf\{R\\&B \d+ \(b\): 5 planted\}", table.latex())


def test_an_export_does_not_mark_the_planted_reviews(results):
    planted = {r.text for venue in results.trials[0].pseudo_venues for r in venue.reviews if r[2]}

    rows = [row for row in exported(0) if row["pseudo_venue"]]

    assert len(rows) == 80
    assert len({(row["venue_id"], row["venue_name"], row["category"]) for row in rows}) == 4
    assert all(re.fullmatch("d1-[0-9a-f]{16}", row["review_id"]) for row in rows)
    assert "dish" not in str(rows)
    places = np.reshape([row["text"] in planted for row in rows], (4, 20))
    assert places.sum() == 20
    assert 5 < np.nonzero(places)[1].mean() < 14


def test_a_scheme_run_outside_on_the_export_gets_the_figures_that_it_gets_inside(results):
    added = results.with_scores("mine", scores_by("chi2"))

    assert [t.ranks["mine"] for t in added.trials] == [t.ranks["chi2"] for t in added.trials]
    mine, ours = (added.report.schemes[name]["map"] for name in ("mine", "chi2"))
    assert mine.values == ours.values
    assert len(added.report.comparisons) == 3 * 3
    assert added.without_scores("mine") == results


def test_reviews_that_an_outside_ranker_left_out_are_counted(results):
    scores = scores_by("chi2")
    del scores[exported(0)[-1]["review_id"]]

    assert "want of a score: 1 review." in results.with_scores("a", scores).report.all_notes[-1]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("a", lambda scores: scores_by("chi2", seed=1), "no review of the pseudo-venues"),
        ("a", lambda scores: {k: v for k, v in scores.items() if k < "d3"}, "of dataset 3"),
        ("a", lambda scores: dict.fromkeys(scores, 1), "all alike"),
        ("tfidf", dict, "is taken"),
    ],
)
def test_scores_that_do_not_fit_are_refused_before_any_fitting(name, change, message):
    def fitting(step, share):
        pytest.fail(step)

    with pytest.raises(InputError, match=message):
        run_experiment(experiment(), fitting, {name: change(scores_by("chi2"))})


@pytest.mark.parametrize("count", [2, 6, 14, 50, 51, 400])
@pytest.mark.parametrize("places", [1, 9], ids=["ties", "no ties"])
def test_the_signed_rank_test_matches_scipy(count, places):
    for seed in range(3):
        differences = np.random.default_rng(seed).normal(0.2, 0.5, count).round(places)

        found = wilcoxon_p(differences, np.zeros(count))

        assert found == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_holm_matches_r():
    # p.adjust(c(0.01, 0.04, 0.03, 0.005, 1), "holm")
    assert holm([0.01, 0.04, 0.03, 0.005, None]) == pytest.approx([0.04, 0.09, 0.09, 0.025, None])


def test_every_two_schemes_are_compared_as_scipy_does():
    drawn = np.random.default_rng(0).uniform([[0.5], [0.3], [0.25]], 0.7, (3, 12)).tolist()
    values = dict(zip("abc", drawn, strict=True))
    trials = [
        Trial({"chance": {"map": [0.35]}} | {s: {"map": [values[s][n]]} for s in values}, {})
        for n in range(12)
    ]

    found = build_report(trials, [MAP], headline=MAP, notes=[]).comparisons

    assert {frozenset((one.first, one.second)) for one in found} == set(
        map(frozenset, ["ab", "ac", "bc"])
    )
    for one in found:
        first, second = values[one.first], values[one.second]
        assert one.p_wilcoxon == pytest.approx(stats.wilcoxon(first, second).pvalue)
        assert one.p == pytest.approx(stats.ttest_rel(first, second).pvalue)
        assert one.interval == pytest.approx(stats.ttest_rel(first, second).confidence_interval())
    assert min(one.p_holm for one in found) == pytest.approx(3 * min(one.p for one in found))


def test_ten_datasets_can_tell_one_of_many_schemes_from_the_rest():
    random, grades = np.random.default_rng(0), np.array([1.0] * 2 + [0] * 6)

    def trial(number):
        venues = [{f"{number} {v} {n}": g for n, g in enumerate(grades)} for v in range(6)]
        orders = {name: random.permuted(np.tile(grades, (6, 1)), axis=1) for name in "abcdefgh"}
        return trial_of(venues, orders | {"oracle": [grades] * 6}, [NDCG5], {})

    report = build_report(list(map(trial, range(10))), [NDCG5], headline=NDCG5, notes=[])

    assert [one.first for one in report.comparisons if one.p_holm < 0.05] == ["oracle"] * 8


def test_graded_venues_are_named_beside_their_own_values():
    grades = {"v10-0": 1, "v2-0": 0, "v3-0": 0, "v3-1": 0, "v3-2": 0, "v3-3": 1}

    found = records(run_experiment(experiment(grades=grades)).table("venues"))

    chance = [(r["venue_name"], r["precision5"]) for r in found if r["scheme"] == "chance"]
    assert chance == [("R&B 10", "1.0"), ("R&B 3", "0.25")]


def test_a_stored_report_gives_the_same_files_in_any_order_of_its_keys(results):
    stored = json.loads(json.dumps(asdict(results.report), sort_keys=True))

    found = dict(Results(Report.stored(stored, {}), results.trials).files())

    wanted = dict(results.files())
    assert json.loads(found.pop("report.json")) == json.loads(wanted.pop("report.json"))
    assert found == wanted


def test_the_summary_is_laid_out_as_in_the_paper(results):
    best = results.report.schemes[results.report.best]["map"]

    lines = results.table("summary").latex().splitlines()

    assert r"Scheme & MP(1) & MP(5) & MAP \\" in lines
    assert any(
        line.endswith(rf"\textbf{{{best.mean:.3f} ({best.deviation:.3f})}} \\") for line in lines
    )
    assert any(line.startswith(r"$\chi$\textsuperscript{2}") for line in lines)


@given(st.text("\\{}$&#^_~%[]*<>|\n\r\x00 input"))
def test_no_text_is_left_to_mean_anything_to_latex(text):
    safe = r"\\[&%$#_{}]|\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\{[][*]\}"

    assert re.fullmatch("[input ]*", re.sub(safe, "", latex_text(text)))


def test_a_chart_is_a_document_whose_bars_are_the_means_and_whose_text_stays_text(results):
    report = replace(results.report, labels={"chi2": "<b>&\x00"})

    svg = ElementTree.fromstring(Results(report, invented=True).chart("mp5"))

    assert {"<b>& ", "MP(5), on invented reviews"} <= {element.text for element in svg}
    widths = [float(one.get("width")[:-1]) for one in svg if one.tag.endswith("rect")]
    means = sorted((own["mp5"].mean for own in report.schemes.values()), reverse=True)
    assert np.divide(widths[2::2], widths[1]) == pytest.approx(means, abs=1e-3)


def test_items_have_the_statistics_of_their_corpus_and_results_by_city():
    texts = ["Naan was great", "Great service here, then the curry came", "Naan", "Great"]
    reviews = [Review(text, str(n), "c1", "Paris") for n, text in enumerate(texts)]
    menus = {"c1": ["Naan", "Curry", "Rice"]}
    context, _, _ = prepare_items(reviews, menus, ItemSettings(min_count=1), Reader())
    rows = rank_items(context, ITEM_SCHEMES["frequency"])

    results = Results(evaluate_items(rows, {"c1": {"Naan": 5, "Curry": 1}}, {}, context))

    assert list(item_statistics(context).values()) == [1, 3, 4, 3, (1 + 2) / 2]
    assert results.table_names == ["summary", "venues", "statistics"]
    assert results.table("venues").rows[0] == ("c1", "Paris", "frequency", 1, 1)

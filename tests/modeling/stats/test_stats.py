from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.verdicts import PANEL, simulated
from modeling.stats.agreement import agreement
from tests.support.ballots import figures_of, rows_of, summary_of, summary_of_rows

BALLOTS = st.lists(st.text("ab- ", min_size=6, max_size=6).filter(str.strip), max_size=5)


def summary_of_table(table):
    """Two annotators, whose choices are counted in this table."""
    cells = [cell for cell, count in np.ndenumerate(table) for _ in range(count)]
    rows = [(who, pair, f"s{cell[who]}") for pair, cell in enumerate(cells) for who in (0, 1)]
    return summary_of_rows(rows, ["annotator", "pair", "choice"])


@pytest.mark.parametrize(
    ("table", "b", "kappa"),
    [
        ([[7, 7, 2, 3], [2, 8, 3, 7], [1, 5, 4, 9], [2, 8, 9, 14]], 0.1464623704, 0.129330254),
        ([[38, 5, 0, 1], [33, 11, 3, 0], [10, 14, 5, 6], [3, 7, 3, 10]], 0.2720978908, 0.207942464),
        ([[80, 10], [5, 5]], 0.8237179487, 0.3181818182),
    ],
)
def test_b_and_kappa_match_the_values_of_r_vcd(table, b, kappa):
    summary = summary_of_table(table)

    assert summary.mean_bangdiwala_b == pytest.approx(b, abs=1e-9)
    assert summary.mean_cohen_kappa == pytest.approx(kappa, abs=1e-9)


def test_kappa_matches_irrcac():
    summary = summary_of_table([[13, 0, 0], [0, 20, 7], [0, 4, 56]])

    assert summary.mean_cohen_kappa == pytest.approx(0.7964094, abs=1e-7)


def test_shares_match_the_papers_table_7():
    table = [(66, 22, 2), (68, 22, 0), (61, 29, 0), (33, 9, 48), (58, 32, 0), (54, 36, 0)]

    summary = summary_of(*("a" * a + "b" * b + "-" * undecided for a, b, undecided in table))

    assert summary.annotators["3"].share["a"] == pytest.approx(0.7857, abs=5e-5)
    assert summary.mean_share == pytest.approx({"a": 0.7022, "b": 0.2978}, abs=5e-5)
    assert summary.pooled_share["a"] == pytest.approx(0.6939, abs=5e-5)


def plain_b(both):
    rows, columns = Counter(x for x, _ in both), Counter(y for _, y in both)
    possible = sum(rows[choice] * columns[choice] for choice in "ab")
    return sum(both.count((c, c)) ** 2 for c in "ab") / possible if possible else None


@pytest.mark.parametrize("dense_from", [0, 2])
@pytest.mark.parametrize("schemes", [2, 5])
def test_a_large_studys_way_of_counting_gives_the_same_agreement(monkeypatch, schemes, dense_from):
    votes = simulated(replace(PANEL, schemes=schemes), np.random.default_rng(0)).earliest(300)

    def figures():
        found = agreement(votes)
        couples = np.hstack([*map(np.array, found.couples(np.unique(votes.annotator)))])
        return couples, [*found.seen, *found.chance, found.common]

    listed, levels = figures()

    monkeypatch.setattr("modeling.stats.agreement._COUPLES_AT_ONCE", 4)
    assert np.array_equal(figures()[0], listed, equal_nan=True)
    monkeypatch.setattr("modeling.stats.agreement._MOST_LISTED", 0)
    monkeypatch.setattr("modeling.stats.agreement._DENSE_FROM", dense_from)
    multiplied, same_levels = figures()

    assert np.array_equal(multiplied, listed, equal_nan=True)
    assert same_levels == pytest.approx(levels, abs=1e-12)


@given(ballots=BALLOTS)
def test_b_and_its_chance_level_agree_with_counting_each_two_annotators(ballots):
    figures, seen, chance = figures_of(summary_of(*ballots)), [], []

    for i, j in combinations(range(len(ballots)), 2):
        both = [(x, y) for x, y in zip(ballots[i], ballots[j], strict=True) if {x, y} <= {"a", "b"}]
        matrix = figures["bangdiwala_b"]
        assert matrix[i][j] == matrix[j][i] == pytest.approx(plain_b(both))
        if plain_b(both) is not None:
            seen.append(plain_b(both))
            mine, theirs = zip(*both, strict=True)
            orders = set(permutations(theirs))
            chance.append(np.mean([plain_b(list(zip(mine, o, strict=True))) for o in orders]))
    assert figures["mean_bangdiwala_b"] == (pytest.approx(np.mean(seen)) if seen else None)
    assert figures["chance_bangdiwala_b"] == (pytest.approx(np.mean(chance)) if seen else None)


@given(BALLOTS)
def test_alpha_agrees_with_its_definition(ballots):
    units = [[mark for mark in marks if mark in "ab"] for marks in zip(*ballots, strict=True)]
    units = [unit for unit in units if len(unit) > 1]
    values = [mark for unit in units for mark in unit]

    def disagreement(marks):
        return sum(x != y for x, y in permutations(marks, 2)) / (len(marks) - 1)

    alpha = summary_of(*ballots).krippendorff_alpha

    if len(set(values)) < 2:
        assert alpha is None
    else:
        assert alpha == pytest.approx(1 - sum(map(disagreement, units)) / disagreement(values))


def test_random_votes_on_three_schemes_agree_no_more_than_their_chance_level():
    random = np.random.default_rng(0)
    offers = list(combinations("abc", 2)) * 100
    rows = [
        (who, pair, random.choice(two), *two) for pair, two in enumerate(offers) for who in range(5)
    ]

    summary = summary_of_rows(rows)

    assert summary.chance_krippendorff_alpha == pytest.approx(0.25, abs=0.02)
    assert summary.krippendorff_alpha == pytest.approx(summary.chance_krippendorff_alpha, abs=0.04)
    assert summary.mean_cohen_kappa == pytest.approx(summary.chance_cohen_kappa, abs=0.04)
    assert summary.mean_bangdiwala_b == pytest.approx(summary.chance_bangdiwala_b, abs=0.04)


def test_a_crowd_past_the_limit_gets_its_means_but_no_matrix(monkeypatch):
    monkeypatch.setattr("modeling.stats.agreement.MAX_ANNOTATORS_TIMES_SCHEMES", 4)

    figures = figures_of(summary_of("aabb", "b   ", "aabb"))

    assert (figures["bangdiwala_b"], figures["mean_bangdiwala_b"]) == (None, 1)
    assert figures["krippendorff_alpha"] < 1


def test_an_annotator_who_decided_nothing_is_undefined_and_leaves_the_mean_alone():
    summary = summary_of("aaab", "----")

    assert summary.annotators["1"].share == {"a": None, "b": None}
    assert summary.mean_share == {"a": 0.75, "b": 0.25}
    assert summary.mean_bangdiwala_b is None


@pytest.mark.parametrize("ballots", [(), ("--", "--")])
def test_no_decided_votes_leave_everything_undefined(ballots):
    figures = figures_of(summary_of(*ballots))

    assert set(figures["pooled_share"].values()) <= {None}
    assert set(figures["share_interval"].values()) <= {None}
    assert figures["krippendorff_alpha"] is figures["side_bias"] is None
    assert figures["words"]["headline"] == "No verdict yet"


@given(BALLOTS, st.randoms())
def test_the_order_of_rows_changes_nothing(ballots, random):
    rows = rows_of(*ballots)

    assert figures_of(summary_of_rows(random.sample(rows, len(rows)))) == figures_of(
        summary_of_rows(rows)
    )

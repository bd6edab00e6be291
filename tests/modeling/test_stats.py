from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.stats.agreement import bangdiwala_b
from modeling.stats.summary import summarise
from modeling.stats.votes import Vote

CHOICES = {"a": "a", "b": "b", "-": "undecided"}


def summary_of(*ballots):
    """One string for each annotator, with a, b, - (undecided) or a space for each pair."""
    votes = [
        Vote(str(annotator), str(pair), CHOICES[mark])
        for annotator, marks in enumerate(ballots)
        for pair, mark in enumerate(marks)
        if mark != " "
    ]
    return summarise(votes, ["a", "b"])


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[7, 7, 2, 3], [2, 8, 3, 7], [1, 5, 4, 9], [2, 8, 9, 14]], 0.1464623704),
        ([[38, 5, 0, 1], [33, 11, 3, 0], [10, 14, 5, 6], [3, 7, 3, 10]], 0.2720978908),
        ([[80, 10], [5, 5]], 0.8237179487),
    ],
)
def test_b_matches_the_values_of_r_vcd(table, expected):
    assert bangdiwala_b(np.array(table)) == pytest.approx(expected, abs=1e-9)


def test_shares_match_the_papers_table_7():
    table = [(66, 22, 2), (68, 22, 0), (61, 29, 0), (33, 9, 48), (58, 32, 0), (54, 36, 0)]

    summary = summary_of(*("a" * a + "b" * b + "-" * undecided for a, b, undecided in table))

    assert summary.annotators["3"].share["a"] == pytest.approx(0.7857, abs=5e-5)
    assert summary.mean_share == pytest.approx({"a": 0.7022, "b": 0.2978}, abs=5e-5)
    assert summary.pooled_share["a"] == pytest.approx(0.6939, abs=5e-5)


@given(st.lists(st.text("ab- ", min_size=6, max_size=6).filter(str.strip), max_size=5))
def test_the_matrix_agrees_with_counting_each_two_annotators(ballots):
    summary, defined = summary_of(*ballots), []

    for i, j in combinations(range(len(ballots)), 2):
        both = [(x, y) for x, y in zip(ballots[i], ballots[j], strict=True) if {x, y} <= {"a", "b"}]
        rows, columns = Counter(x for x, _ in both), Counter(y for _, y in both)
        possible = sum(rows[choice] * columns[choice] for choice in "ab")
        expected = sum(both.count((c, c)) ** 2 for c in "ab") / possible if possible else None
        assert summary.bangdiwala_b[i][j] == summary.bangdiwala_b[j][i] == pytest.approx(expected)
        defined += [expected] if possible else []
    assert summary.mean_bangdiwala_b == (pytest.approx(np.mean(defined)) if defined else None)


def test_an_annotator_who_decided_nothing_is_undefined_and_leaves_the_mean_alone():
    summary = summary_of("aaab", "----")

    assert summary.annotators["1"].share == {"a": None, "b": None}
    assert summary.mean_share == {"a": 0.75, "b": 0.25}
    assert summary.mean_bangdiwala_b is None


def test_no_votes_leave_everything_undefined():
    summary = summary_of()

    assert summary.mean_share == summary.pooled_share == {"a": None, "b": None}
    assert summary.bangdiwala_b == []

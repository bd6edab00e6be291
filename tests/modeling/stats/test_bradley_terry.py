from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.stats.wording import strength_notes
from tests.support.ballots import COLUMNS, figures_of, summary_of_rows


def summary_of_games(games, annotators=1):
    """'ab' is a win for a over b, and 'ab-' an undecided vote between them."""
    return summary_of_rows(
        [
            (who, pair, "undecided" if "-" in game else game[0], *game[:2])
            for pair, game in zip(count(), games)
            for who in range(annotators)
        ]
    )


def by_name(games, annotators=1):
    return {one.scheme: one for one in summary_of_games(games, annotators).bradley_terry}


def games_of(wins):
    return ["abcd"[i] + "abcd"[j] for (i, j), n in np.ndenumerate(wins) for _ in range(n)]


def test_scores_match_choix_and_evalica():
    found = by_name(games_of([[0, 2, 0, 1], [3, 0, 5, 0], [0, 3, 0, 1], [4, 0, 3, 0]]))

    assert list(found) == ["d", "b", "c", "a"]
    assert [found[name].score for name in "abcd"] == pytest.approx(
        [0.639835, 1.043314, 0.659810, 2.270377], abs=1e-6
    )


@given(st.lists(st.sampled_from(["ab", "ba", "ac", "ca", "bc", "cb", "ab-", "bc-"]), max_size=30))
def test_scores_agree_with_zermelos_iteration(games):
    games = [*games, "ab", "bc", "ca"]
    points = np.zeros((3, 3))
    for game in games:
        i, j = map("abc".index, game[:2])
        points[i, j] += 0.5 if "-" in game else 1
        points[j, i] += 0.5 * ("-" in game)
    scores = np.ones(3)
    for _ in range(200):
        scores = points.sum(1) / ((points + points.T) / (scores[:, None] + scores)).sum(1)
        scores /= np.exp(np.log(scores).mean())

    found = by_name(games)

    assert [found[name].score for name in "abc"] == pytest.approx(scores, rel=1e-4)
    assert all(one.interval[0] < one.score < one.interval[1] for one in found.values())


def test_an_undecided_vote_is_half_a_win_only_here():
    summary = summary_of_games(["ab", "ab-", "ab-", "bc-"])

    a, b = (next(one for one in summary.bradley_terry if one.scheme == name) for name in "ab")
    assert a.score / b.score == pytest.approx(2)
    assert summary.pooled_share["a"] == 1


def test_repeating_each_vote_by_more_annotators_does_not_narrow_the_intervals():
    games = games_of([[0, 30, 20], [10, 0, 25], [20, 15, 0]])

    assert by_name(games, 6)["a"].interval == pytest.approx(by_name(games)["a"].interval, rel=0.02)


def test_unbeaten_and_winless_schemes_get_a_place_but_no_score():
    found = by_name(["da", "db", "ab", "ba", "ab", "bc"])

    assert [(name, one.group) for name, one in found.items()] == [
        ("d", 1),
        ("a", 2),
        ("b", 2),
        ("c", 3),
    ]
    assert found["d"].score is found["d"].interval is found["c"].score is None
    assert found["a"].score / found["b"].score == pytest.approx(2)
    assert strength_notes(list(found.values()))[:2] == [
        "d never lost, so it has no finite score.",
        "c never won, so it has no finite score.",
    ]


def test_groups_that_never_met_are_not_compared():
    summary = summary_of_games(["ab"] * 30 + ["ba", "cd", "dc"])

    assert [one.group for one in summary.bradley_terry] == [1, 1, 2, 2]
    assert "cannot be compared" in strength_notes(summary.bradley_terry)[0]
    assert not summary.verdict.settled


def test_without_sides_three_schemes_get_shares_but_no_ranking():
    figures = figures_of(summary_of_rows([(1, 1, "a"), (1, 2, "b"), (1, 3, "c")], COLUMNS[:3]))

    assert figures["bradley_terry"] is figures["verdict"]["leader"] is None
    assert figures["pooled_share"]["a"] == pytest.approx(1 / 3)
    assert "'left' and 'right'" in figures["words"]["findings"][0]

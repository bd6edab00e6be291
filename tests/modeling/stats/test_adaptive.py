from dataclasses import replace
from random import Random

import numpy as np
import pytest

from benchmarks import verdicts
from benchmarks.adaptive import SINGLE, adaptive_study
from modeling.stats.adaptive import focus_of
from modeling.stats.planning import votes_needed
from modeling.stats.summary import summarise
from modeling.stats.tables import strengths_table
from modeling.stats.verdict import ends_voting, verdict_of
from modeling.stats.vote_files import read_votes
from modeling.stats.votes import Design
from modeling.stats.wording import score_span
from tests.support.ballots import COLUMNS, figures_of, rows_of
from tests.support.samples import csv_bytes

ADAPTIVE = Design("adaptive", stop_early=True)


def votes_in(**matchups):
    """Each keyword names two schemes, and has one string of choices for each annotator."""
    rows = [
        (*row, 9, 5, "deli")
        for place, (two, ballots) in enumerate(matchups.items())
        for row in rows_of(*ballots, schemes=two, first_pair=1000 * place)
    ]
    return read_votes(csv_bytes(rows, [*COLUMNS, "left_length", "right_length", "venue_id"])).votes


def test_the_leader_meets_the_rivals_that_it_has_not_beaten_and_the_closest_most():
    votes = votes_in(ab=["a" * 30], ac=["aac" * 4], ad=["adada"], cd=["cd"])

    focus = focus_of(votes, ADAPTIVE, expected=1)

    assert (focus.leader, focus.rivals, focus.decided) == (0, [2, 3], False)
    assert focus.weights[0] < focus.weights[1]
    assert focus.contenders == [0, 2, 3]
    random = Random(0)
    draws = [{*focus.draw(4, random)[:2]} for _ in range(1000)]
    assert 930 < sum(two in ({0, 2}, {0, 3}) for two in draws) < 990
    assert {1, 2} in draws


def test_a_scheme_that_wins_most_votes_but_loses_one_matchup_is_not_the_leader():
    votes = votes_in(ab=["bba" * 20], ac=["a" * 90], bc=["bbc" * 3])

    assert focus_of(votes, ADAPTIVE, expected=1).leader == 1


def test_excluded_votes_do_not_steer():
    votes = votes_in(ab=["a" * 40, "b" * 9], ac=["a" * 40], bc=["", "b" * 9])

    assert focus_of(votes, ADAPTIVE, expected=1).leader == 0
    assert focus_of(replace(votes, excluded=votes.annotator == 0), ADAPTIVE, 1).leader == 1


def test_no_matchup_is_left_to_one_annotator_when_more_are_expected():
    votes = votes_in(ab=["a" * 30], ac=["a" * 30] * 5)

    assert verdict_of(votes, ADAPTIVE).settled
    assert focus_of(votes, ADAPTIVE, expected=6).rivals == [1]
    assert not ends_voting(votes, ADAPTIVE, expected=6)
    assert ends_voting(votes, ADAPTIVE, expected=1)


def test_the_best_of_eight_takes_under_a_quarter_of_the_votes_and_about_as_many_as_planned():
    random = np.random.default_rng(0)

    found = [adaptive_study(SINGLE, random) for _ in range(5)]

    median = np.median([len(votes.pair) for votes, _ in found])
    design = replace(SINGLE, adaptive=True).design
    assert all(stopped and verdict_of(votes, design).leader == "a" for votes, stopped in found)
    assert median < votes_needed(0.7, 8, SINGLE.design, 6).votes / 4
    assert median == pytest.approx(votes_needed(0.7, 8, design, 6).votes, rel=0.3)


def test_figures_that_the_sampling_distorts_are_withheld_and_the_other_intervals_are_wider():
    votes = votes_in(ab=["aab" * 20] * 2, ac=["aac" * 20], bc=["bc"])

    even, adaptive = (figures_of(summarise(votes, Design(how))) for how in ("random", "adaptive"))

    for name in ("mean_share", "pooled_share", "share_interval", "standard_error"):
        assert all(even[name].values())
        assert adaptive[name] == dict.fromkeys("abc")
    assert adaptive["annotators"]["0"]["share"] == dict.fromkeys("abc")
    assert all([even["by_venue"], even["length_bias"], adaptive["withheld"]])
    assert not any([adaptive["by_venue"], adaptive["length_bias"], even["withheld"]])
    assert adaptive["verdict"]["sequential"]
    for name in ("head_to_head", "bradley_terry"):
        (low, high), (wide_low, wide_high) = (one[name][0]["interval"] for one in (even, adaptive))
        assert wide_low < low < high < wide_high


def test_only_the_open_matchups_count_towards_the_votes_still_needed():
    votes = votes_in(ab=["a" * 300], ac=["aac" * 10])

    more = verdict_of(votes, ADAPTIVE).more_votes

    assert verdict_of(votes_in(ab=["a" * 300], ac=["aac" * (10 + more // 3)]), ADAPTIVE).settled
    assert more < verdict_of(votes, Design(stop_early=True)).more_votes / 5


@pytest.mark.parametrize("design", [ADAPTIVE, Design(), Design(planned_votes=100)])
@pytest.mark.parametrize("weak", ["", "k"])
def test_among_many_rivals_the_one_that_is_unbeaten_is_found(design, weak):
    # Many votes on few pairs give it the best margin by votes, and no proof.
    votes = votes_in(
        **{f"a{one}": ["aaa"] * 40 if one == weak else ["a" * 30] for one in "bcdefghijklm"}
    )

    verdict = verdict_of(votes, design)

    assert verdict.these_annotators.settled == (not weak)
    assert verdict.these_annotators.rival == (weak or "b")


@pytest.mark.parametrize(("plan", "median"), [(verdicts.PANEL, 116), (verdicts.CROWD, 54)])
def test_the_plan_is_near_the_median_of_simulated_studies(plan, median):
    need = votes_needed(0.7, 2, replace(plan, stop_early=True).design, plan.annotators)

    assert need.votes == pytest.approx(median, rel=0.35)


def test_a_study_of_the_planned_size_has_about_even_odds():
    need = votes_needed(0.58, 2, verdicts.PANEL.design, 6)
    plan, random = replace(verdicts.PANEL, pairs=need.pairs, share=0.58), np.random.default_rng(0)

    found = [verdict_of(verdicts.simulated(plan, random), plan.design) for _ in range(60)]

    assert 0.35 < np.mean([verdict.settled for verdict in found]) < 0.7


def test_no_number_of_votes_from_ten_people_shows_a_slight_lead_among_people_like_them():
    assert votes_needed(0.52, 3, ADAPTIVE, annotators=10) is None
    assert votes_needed(0.52, 3, ADAPTIVE, annotators=1000).votes > 10_000


def test_a_scheme_with_two_votes_has_finite_bounds_that_are_written_shortly():
    summary = summarise(votes_in(ab=["aab" * 20], ac=["ac"]), ADAPTIVE)

    (thin,) = (one for one in summary.bradley_terry if one.scheme == "c")
    assert 1000 < thin.interval[1] < np.inf
    assert score_span(thin.interval) == "0.00 or more"
    assert max(len(cell) for row in strengths_table(summary).written() for cell in row) < 10

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.verdicts import (
    CROWD,
    DESIGNS,
    PANEL,
    alike,
    covered,
    false_claims,
    false_with_exclusions,
    simulated,
    watched,
)
from modeling.stats.stopping import Bets
from modeling.stats.verdict import PEOPLE, THESE, ends_voting, verdict_of
from modeling.stats.votes import Design
from tests.support.ballots import COLUMNS, figures_of, rows_of, summary_of, summary_of_rows

BALLOTS = st.lists(st.text("ab- ", min_size=8, max_size=8).filter(str.strip), max_size=5)


def text_of(summary):
    words = summary.words
    return " ".join([f"{words.headline}.", *words.findings, *words.caveats])


def test_standard_errors_are_the_textbook_ones_when_clusters_are_equal():
    ballots = "aaaaaaaaaabb", "aaaaaaaabbbb", "aaaabbbbbbbb", "aaaaaaaaaaab"
    errors = np.array([[mark == "a" for mark in marks] for marks in ballots], float)
    errors = (errors - errors.mean()) / errors.size

    def variance(sums):
        return (sums**2).sum() * sums.size / (sums.size - 1)

    found = summary_of(*ballots).standard_error["a"]

    by_pair, by_annotator, alone = map(variance, (errors.sum(0), errors.sum(1), errors))
    assert found.independent**2 == pytest.approx(alone)
    assert found.by_pair**2 == pytest.approx(by_pair)
    assert found.clustered**2 == pytest.approx(by_pair + by_annotator - alone)


@given(BALLOTS, st.booleans())
def test_any_votes_give_intervals_that_hold_their_estimate_and_have_width(ballots, stop_early):
    summary = summary_of(*ballots, stop_early=stop_early, complete_at=2)

    verdict = summary.verdict
    estimates = [(summary.pooled_share[s], summary.share_interval[s]) for s in summary.schemes]
    for share, interval in (*estimates, (verdict.share, verdict.interval)):
        assert (share is None) == (interval is None)
        if interval:
            assert 0 <= interval[0] <= share <= interval[1] <= 1
            assert interval[1] - interval[0] > 0.1
    assert verdict.settled == bool(verdict.interval and verdict.interval[0] > 0.5)


def test_unanimous_votes_count_each_pair_once():
    alone, together = summary_of("a" * 20), summary_of(*["a" * 20] * 6)

    assert together.share_interval["a"] == pytest.approx(alone.share_interval["a"])
    assert together.share_interval["a"] == pytest.approx((0.82, 1), abs=0.005)
    assert together.standard_error["a"] is None
    assert not summary_of(*["a" * 5] * 50).verdict.settled


def test_a_file_that_names_only_the_winner_gets_a_verdict():
    summary = summary_of_rows([row[:3] for row in rows_of("a" * 20)], COLUMNS[:3])

    assert summary.words.headline == "a beats the other scheme, for this one annotator"


@pytest.mark.parametrize("plan", [PANEL, CROWD])
def test_the_interval_covers_the_true_share(plan):
    random = np.random.default_rng(0)

    hits = [covered(replace(plan, share=0.7), random) for _ in range(500)]

    assert 0.92 <= np.mean(hits) <= 0.98


@pytest.mark.parametrize("plan", [PANEL, CROWD])
def test_stopping_finds_a_real_lead_early(plan):
    random, plan = np.random.default_rng(0), replace(plan, share=0.7, stop_early=True)

    counts = [watched(plan, simulated(plan, random))[0] for _ in range(60)]

    assert np.median(counts) <= 160


@pytest.mark.parametrize(
    ("plan", "claim"),
    [
        (alike(PANEL), THESE),
        (replace(alike(PANEL, pair_deviation=0), stop_early=True), THESE),
        (replace(DESIGNS[1], annotator_deviation=1), PEOPLE),
    ],
)
def test_an_admin_who_closes_at_the_first_verdict_is_rarely_wrong(plan, claim):
    assert false_claims(plan, claim, 200, np.random.default_rng(0)) <= 0.05


def test_an_admin_who_excludes_people_to_get_a_verdict_rarely_gets_one():
    plan = replace(alike(PANEL), stop_early=True)

    assert false_with_exclusions(plan, 60, np.random.default_rng(0)) <= 0.05


def planned(annotators, pairs):
    return {"complete_at": annotators, "planned_votes": annotators * pairs, "study_pairs": pairs}


def choosing(*counts, of=90):
    random = np.random.default_rng(0)
    return ["".join(random.permutation([*"a" * n, *"b" * (of - n)])) for n in counts]


@pytest.mark.parametrize(
    "design", [{}, planned(3, 90), planned(6, 90), planned(6, 90) | {"stop_early": True}]
)
def test_three_annotators_who_all_prefer_one_scheme_settle_it_among_themselves(design):
    summary = summary_of(*choosing(63, 81, 85), **design)

    verdict = summary.verdict
    assert summary.words.headline == "a beats b, among these annotators"
    assert (verdict.about, verdict.interval) == (THESE, verdict.these_annotators.interval)
    assert verdict.interval[0] > 0.6
    assert not verdict.people_like_them.settled


def test_one_contrary_vote_by_a_second_person_hardly_moves_the_verdict():
    alone, joined = summary_of("a" * 81 + "b" * 9), summary_of("a" * 81 + "b" * 9, "b")

    assert alone.verdict.interval == pytest.approx((0.81, 0.95), abs=0.01)
    assert joined.verdict.interval == pytest.approx(alone.verdict.interval, abs=0.02)
    assert alone.verdict.people_like_them is joined.verdict.people_like_them is None


def test_people_who_cast_a_vote_and_leave_do_not_change_what_the_verdict_is_about():
    verdict = summary_of(*choosing(63, 81, 85), *["b"] * 9).verdict

    assert (verdict.annotators, verdict.about, verdict.settled) == (12, THESE, True)


def test_a_lead_that_settles_a_study_at_its_plan_does_not_settle_one_that_is_short():
    whole, short = (summary_of("a" * 57 + "b" * 33, **planned(n, 90)) for n in (1, 2))

    assert (whole.verdict.settled, whole.verdict.sequential) == (True, False)
    assert (short.verdict.settled, short.verdict.sequential) == (False, True)
    assert "90 of its 180 planned votes, and the rest take at least 1 more annotator" in text_of(
        short
    )
    assert "new pairs" not in text_of(short)


def test_votes_past_the_plan_give_no_second_look():
    rows = rows_of(*choosing(50, 54, 55))

    def verdict_with(people):
        numbered = [(*row, serial) for serial, row in enumerate(rows)]
        return summary_of_rows(numbered, [*COLUMNS, "serial"], **planned(people, 90)).verdict

    assert verdict_with(3).settled
    assert not verdict_with(1).settled


@pytest.mark.parametrize("mean", [0.2, 0.5, 0.9])
def test_bets_are_fair_at_the_true_mean(mean):
    expected = sum(
        np.prod(np.where(won, mean, 1 - mean))
        * np.exp(Bets.on(np.array(won), np.arange(5), 6).log_wealth(mean))
        for won in product([False, True], repeat=5)
    )

    assert expected == pytest.approx(1)


def test_the_confidence_sequence_is_about_as_wide_as_confseqs_beta_binomial():
    bets = Bets.on(np.arange(1000) < 700, np.arange(1000), 1)

    assert bets.interval(0.025) == pytest.approx((0.651629, 0.745949), abs=0.005)


def test_a_study_that_stops_early_has_a_verdict_with_fewer_people_than_expected():
    verdict = summary_of("a" * 30, "a" * 30, stop_early=True, **planned(6, 30)).verdict

    assert (verdict.pairs, verdict.settled) == (30, True)


@pytest.mark.parametrize(("wins", "settled"), [(57, False), (85, True)])
def test_a_lead_that_needs_an_exclusion_must_be_clearer(wins, settled):
    kept = choosing(wins)
    rows = [(*row, row[0] == 1) for row in rows_of(*kept, "b" * 90)]

    summary = summary_of_rows(rows, [*COLUMNS, "excluded"], **planned(1, 90))

    assert summary_of(*kept, **planned(1, 90)).verdict.settled
    assert (summary.verdict.settled, summary.verdict.rests_on_exclusions) == (settled, True)
    assert "the choice of whom to exclude" in text_of(summary)


def test_a_few_peoples_taste_does_not_decide_for_a_crowd():
    fair = "ab" * 100
    summary = summary_of(*["a" * 200] * 2, *[fair, fair[::-1]] * 4, stop_early=True, complete_at=10)

    assert summary.verdict.share == pytest.approx(0.6)
    assert summary.verdict.these_annotators.settled
    assert (summary.verdict.about, summary.verdict.settled) == (PEOPLE, False)
    assert "from new annotators" in text_of(summary)


def test_the_first_few_end_the_voting_of_a_panel_but_not_of_a_crowd():
    summary = summary_of(*choosing(63, 81, 85), stop_early=True, complete_at=3)

    assert ends_voting(summary.votes, summary.design, expected=3)
    assert not ends_voting(summary.votes, summary.design, expected=30)


@pytest.mark.parametrize("stop_early", [False, True])
def test_the_votes_said_to_be_needed_about_settle_it_if_the_lead_holds(stop_early):
    def verdict_after(votes):
        return summary_of("aaabb" * (votes // 5), stop_early=stop_early).verdict

    total = 50 + verdict_after(50).more_votes

    assert verdict_after(total + 5).settled
    assert not verdict_after(total * 3 // 4).settled


def test_the_first_few_votes_do_not_ask_for_hundreds_more():
    assert summary_of("a", "a").verdict.more_votes <= 20


def test_the_words_say_who_leads_how_surely_and_which_question_was_answered():
    few = summary_of(*["aaaab" * 10] * 2, sampling="extreme")
    many = summary_of(*["aaabb" * 4] * 10, sampling="random")

    assert "a beats b, among these annotators. a wins 80.0%" in text_of(few)
    assert "do not show how a scheme does on a typical pair" in text_of(few)
    assert "a leads, but not clearly. a wins 60.0%" in text_of(many)
    assert "random sample" in text_of(many)
    assert "more votes on new pairs would settle it" in text_of(many)
    assert summary_of("ab").words.headline.startswith("The schemes are level")


@pytest.mark.parametrize("stop_early", [False, True])
def test_with_three_schemes_the_leader_must_beat_each_rival(stop_early):
    over_b = rows_of("a" * 30) + rows_of("bc" * 15, schemes="bc", first_pair=100)

    def verdict_with(marks):
        rows = over_b + rows_of(marks, schemes="ac", first_pair=200)
        return summary_of_rows(rows, stop_early=stop_early).verdict

    unmet, close, clear = map(verdict_with, ("", "aac" * 4, "a" * 30))

    assert (unmet.leader, unmet.rival, unmet.share, unmet.settled) == ("a", "c", None, False)
    assert (close.leader, close.rival, close.settled) == ("a", "c", False)
    assert (clear.leader, clear.settled) == ("a", True)


def test_schemes_that_beat_each_other_in_a_circle_have_no_winner():
    rows = [
        row
        for place, two in enumerate(("ab", "bc", "ca"))
        for row in rows_of(two[0] * 30, schemes=two, first_pair=100 * place)
    ]

    summary = summary_of_rows(rows)

    assert [one.scheme + one.rival for one in summary.head_to_head] == ["ab", "bc", "ca"]
    assert (summary.verdict.settled, summary.verdict.more_votes) == (False, None)
    assert summary.words.headline.startswith("No scheme is ahead of all the others")


def test_the_order_of_the_schemes_does_not_change_the_verdict():
    votes = simulated(replace(PANEL, schemes=3, share=0.7), np.random.default_rng(0))
    backwards = replace(votes, schemes=["z", "y", "x"])
    design = Design(stop_early=True, complete_at=6)

    assert verdict_of(backwards, design) == verdict_of(backwards.in_order_of_names(), design)


def test_biases_and_breakdowns_count_the_votes_that_they_apply_to():
    columns = [*COLUMNS, "left_length", "right_length", "venue_id", "category"]
    rows = [
        (1, 1, "a", "a", "b", 9, 5, "deli", "Food"),
        (1, 2, "b", "b", "a", 5, 9, "deli", "Food"),
        (1, 3, "a", "a", "b", 5, 5, "cafe", "Food"),
        (1, 4, "a", "b", "a", "", "", "zoo", ""),
        (1, 5, "undecided", "a", "b", 9, 5, "bar", "Drink"),
    ]

    figures = figures_of(summary_of_rows(rows, columns))

    assert (figures["side_bias"]["votes"], figures["side_bias"]["share"]) == (4, 0.75)
    assert (figures["length_bias"]["votes"], figures["length_bias"]["share"]) == (2, 0.5)
    shares = {venue: group["share"]["a"] for venue, group in figures["by_venue"].items()}
    assert shares == {"bar": None, "cafe": 1, "deli": 0.5, "zoo": 1}
    assert list(figures["by_category"]) == ["Drink", "Food"]
    assert figures["by_category"]["Food"]["votes"] == {"a": 2, "b": 1}


@given(BALLOTS, BALLOTS)
def test_a_venues_interval_is_that_of_its_votes_alone(here, there):
    rows = [(*row, "here") for row in rows_of(*here)]
    rows += [(*row, "there") for row in rows_of(*there, first_pair=100)]

    venues = summary_of_rows(rows, [*COLUMNS, "venue_id"]).by_venue()

    for name, ballots in (("here", here), ("there", there)):
        for scheme, interval in summary_of(*ballots).share_interval.items():
            assert venues[name].share_interval[scheme] == pytest.approx(interval)


@pytest.mark.parametrize(("people", "pairs"), [(30, 3), (30, 6), (6, 5), (2, 12), (1, 9)])
def test_a_vote_for_the_loser_never_makes_the_winner_surer(people, pairs):
    ballots = ["a" * pairs] * people
    unanimous, split = summary_of(*ballots), summary_of("b" + ballots[0][1:], *ballots[1:])

    assert split.share_interval["a"][0] < unanimous.share_interval["a"][0]


def test_with_early_stopping_the_leader_is_the_scheme_that_wins_the_average_pair():
    verdict = summary_of("abb", *["a--"] * 5, stop_early=True, complete_at=6).verdict

    assert (verdict.leader, verdict.share) == ("b", pytest.approx(2 / 3))


def test_a_scheme_that_has_met_nobody_yet_keeps_the_verdict_open():
    rows = [(*row, "a b c") for row in rows_of(*["a" * 20] * 3)]

    verdict = summary_of_rows(rows, [*COLUMNS, "schemes"]).verdict

    assert (verdict.settled, verdict.rival) == (False, "c")

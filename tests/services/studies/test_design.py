from collections import Counter

import pytest

from annotation.models import Check, CheckAnswer, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.people import set_excluded, with_conduct
from annotation.services.studies.results import results_of
from annotation.services.studies.studies import (
    add_check,
    change_study,
    remove_check,
    set_study_status,
)
from annotation.services.studies.voting import (
    cast_vote,
    join_study,
    next_ballot,
    next_screen,
    undo_vote,
)
from modeling.common.errors import InputError
from modeling.stats.stopping import BLOCK_PAIRS
from tests.support.steps import answer_all, side_of_a, vote_for


def test_each_two_of_three_schemes_get_pairs_that_they_order_oppositely(new_study):
    study = new_study(schemes=["tfidf", "chi2", "random"])
    ranks = [
        dict(study.source.run.rankings.get(scheme=scheme).rows.values_list("review__key", "rank"))
        for scheme in study.schemes
    ]

    pairs = list(study.pairs.values_list("scheme_a", "scheme_b", "text_a__key", "text_b__key"))

    assert Counter(pair[:2] for pair in pairs) == {(0, 1): 8, (0, 2): 8, (1, 2): 8}
    assert all(ranks[x][a] < ranks[x][b] and ranks[y][b] < ranks[y][a] for x, y, a, b in pairs)
    assert len({frozenset(pair[2:]) for pair in pairs}) == 24


def test_votes_among_three_schemes_count_for_the_scheme_of_the_chosen_text(open_study):
    study = open_study(schemes=["tfidf", "chi2", "random"])

    vote_for(study, "a" * 24)

    choices = Counter(Vote.unblinded(study).values_list("choice", flat=True))
    assert choices == {"tfidf": 16, "chi2": 8}


def test_a_seed_repeats_a_random_sample(new_study):
    samples = [
        list(
            new_study(sampling="random", seed=seed).pairs.values_list("text_a__key", "text_b__key")
        )
        for seed in (1, 1, 2)
    ]

    assert samples[0] == samples[1] != samples[2]


def test_a_limit_for_each_person_ends_their_voting(open_study):
    annotator = join_study(open_study(votes_per_person=3))

    assert answer_all(annotator).state == "finished"
    with pytest.raises(ConflictError):
        cast_vote(annotator, position=4, answer="first")
    assert Vote.objects.count() == 3


def test_to_stop_early_everyone_goes_through_the_same_blocks(open_study):
    study = open_study(stop_early=True, panel_size=50)
    people = [join_study(study) for _ in range(8)]

    for person in people:
        answer_all(person)

    orders = {tuple(one.votes.values_list("pair__turn", flat=True)) for one in people}
    assert len(orders) > 1
    for order in orders:
        assert [turn // BLOCK_PAIRS for turn in order] == [n // BLOCK_PAIRS for n in range(8)]


@pytest.mark.parametrize("design", [{"votes_per_pair": 2}, {"panel_size": 3}])
def test_a_study_stops_itself_at_the_verdict_and_can_resume(open_study, design):
    study = open_study(stop_early=True, sampling="random", venues=6, pairs_per_venue=10, **design)
    people = [join_study(study) for _ in range(3)]

    while next_ballot(people[0]):
        for person in people:
            if ballot := next_ballot(person):
                cast_vote(person, position=ballot.position, answer=side_of_a(study, ballot))

    study.refresh_from_db()
    verdict = results_of(study).verdict
    assert study.status == "stopped"
    assert (verdict.settled, verdict.leader) == (True, "samr-vt")
    assert 5 < verdict.pairs < 30
    assert [event.action for event in study.events.all()] == ["open", "stopped"]
    set_study_status(study, Study.Status.OPEN)
    for person in people:
        answer_all(person)
    assert Study.objects.get().status == "open"


def test_a_study_stops_with_fewer_people_than_it_planned_for(open_study):
    study = open_study(stop_early=True, sampling="random", venues=6, pairs_per_venue=10)

    statuses = []
    for _ in range(3):
        vote_for(study, "a" * study.pair_count)
        statuses.append(Study.objects.get().status)

    assert statuses == ["open", "open", "stopped"]


def test_the_first_to_arrive_cannot_stop_a_crowds_study_alone(open_study):
    design = {"sampling": "random", "venues": 6, "pairs_per_venue": 10}
    study = open_study(stop_early=True, votes_per_pair=1, votes_per_person=15, **design)

    statuses = []
    for _ in range(3):
        person = join_study(study)
        while ballot := next_ballot(person):
            cast_vote(person, position=ballot.position, answer=side_of_a(study, ballot))
        statuses.append(Study.objects.get().status)

    assert statuses == ["open", "open", "stopped"]


@pytest.mark.parametrize("status", ["open", "closed"])
def test_the_plan_is_fixed_once_the_study_opens(open_study, status):
    study = open_study(stop_early=True, panel_size=3)
    vote_for(study, "aaaaaaaa")
    set_study_status(study, status)

    with pytest.raises(ConflictError, match="panel_size cannot change"):
        change_study(study, panel_size=1)


@pytest.mark.parametrize(
    ("design", "votes"),
    [({}, 48), ({"votes_per_pair": 2}, 16), ({"panel_size": 3, "votes_per_person": 5}, 15)],
)
def test_the_plan_follows_from_the_design(open_study, design, votes):
    assert open_study(**design).planned_votes == votes


def test_an_undo_from_a_stale_page_takes_back_nothing_newer(study):
    annotator = join_study(study)
    stale = cast_vote(annotator, position=1, answer="first").voter.stamp
    undo_vote(annotator, position=1, stamp=stale)
    cast_vote(annotator, position=1, answer="second", reason="Not on offer")

    with pytest.raises(ConflictError):
        undo_vote(annotator, position=1, stamp=stale)

    assert list(Vote.objects.values_list("answer", "reason")) == [("second", "")]


def test_a_design_that_would_show_everyone_the_same_few_pairs_is_refused(new_study):
    with pytest.raises(InputError, match="set the votes for each pair"):
        new_study(stop_early=True, votes_per_person=3)


def test_after_opening_the_design_is_fixed_and_new_wording_is_logged(draft):
    change_study(draft, votes_per_pair=2, question="Which is odder?")
    set_study_status(draft, Study.Status.OPEN)

    with pytest.raises(ConflictError, match="votes_per_pair cannot change"):
        change_study(draft, votes_per_pair=3)
    change_study(draft, votes_per_pair=2, question="Which is stranger?", by="admin")

    event = draft.events.get(action="reworded")
    assert (event.by, event.note) == ("admin", "question was: Which is odder?")
    assert Study.objects.get().question == "Which is stranger?"


def test_practice_comes_first_with_feedback_and_is_no_vote(open_study):
    annotator = join_study(open_study("attention", "practice"))
    ballot = next_ballot(annotator)
    wrong = "second" if ballot.first == "Right 1" else "first"

    screens = [cast_vote(annotator, position=1, answer=wrong) for _ in range(2)]

    assert ballot.practice
    for screen in screens:
        assert (screen.feedback.passed, screen.feedback.text) == (False, "Because.")
        assert getattr(ballot, screen.feedback.expected) == "Right 1"
    assert not Vote.objects.exists()
    with pytest.raises(ConflictError):
        undo_vote(annotator, position=1)


@pytest.mark.parametrize("design", [{}, {"votes_per_pair": 9}, {"votes_per_person": 1}])
def test_everyone_meets_each_check_once_at_places_of_their_own(open_study, design):
    study = open_study("attention", "attention", "attention", **design)
    people = [join_study(study) for _ in range(8)]

    for person in people:
        answer_all(person)

    for person in people:
        answers = person.check_answers.order_by("position")
        assert [one.asked for one in answers] == list(study.checks.all())
        assert person.votes.count() == design.get("votes_per_person", 8)
    places = CheckAnswer.objects.values("position").distinct().count()
    assert places > 3 or "votes_per_person" in design


def test_a_check_is_undone_and_repeated_like_any_pair(open_study):
    annotator = join_study(open_study("attention"))
    while (ballot := next_ballot(annotator)).first not in ("Right 0", "Wrong 0"):
        cast_vote(annotator, position=ballot.position, answer="first")

    for _ in range(2):
        assert not cast_vote(annotator, position=ballot.position, answer="undecided").feedback

    assert not ballot.practice
    assert undo_vote(annotator, position=ballot.position).ballot == ballot
    assert not CheckAnswer.objects.exists()


def test_checks_change_only_in_a_draft(draft):
    texts = {"kind": "attention", "heading": "Inn", "expected": "Fire!", "other": "Fine"}
    remove_check(add_check(draft, **texts))
    kept = add_check(draft, **texts)
    set_study_status(draft, Study.Status.OPEN)

    for attempt in (lambda: add_check(draft, **texts), lambda: remove_check(kept)):
        with pytest.raises(ConflictError, match="once a study has opened"):
            attempt()
    assert Check.objects.count() == Study.objects.get().attention_count == 1


def test_flags_go_to_the_careless_and_not_to_the_careful(open_study):
    study = open_study("attention")
    careless, careful = join_study(study), join_study(study)
    while ballot := next_ballot(careless):
        checked = "Right 0" in (ballot.first, ballot.second)
        cast_vote(careless, position=ballot.position, answer="undecided" if checked else "first")
    while ballot := next_ballot(careful):
        study.annotators.update(active_at=0)  # as if they had taken their time
        answer = "first" if ballot.first == "Right 0" else side_of_a(study, ballot)
        cast_vote(careful, position=ballot.position, answer=answer, seconds=9)

    first, second = (one.conduct for one in with_conduct([careless, careful]))

    assert first.flags == {
        "rushing": "Rushed 8 of 8",
        "one_side": "Picked the first in 8 of 8",
        "checks": "Failed 1 of 1 check",
    }
    assert (second.flags, second.mean_seconds, second.checks) == ({}, 9, 1)


def test_a_claimed_time_cannot_exceed_the_time_that_passed(study):
    cast_vote(join_study(study), position=1, answer="first", seconds=5000)

    assert Vote.objects.get().seconds < 1000


def test_exclusion_is_logged_and_reversible_and_deletes_no_vote(study):
    vote_for(study, "aaaaaaaa")
    contrary = vote_for(study, "bbbbbbbb")

    for _ in range(2):
        set_excluded(contrary, True, note="Rushed", by="admin")
    without = results_of(study)
    set_excluded(contrary, False)

    assert (without.pooled_share["samr-vt"], without.excluded_votes) == (1, 8)
    assert results_of(study).pooled_share["samr-vt"] == 0.5
    assert list(contrary.events.values_list("action", "note")) == [
        ("excluded", "Rushed"),
        ("reinstated", ""),
    ]


def test_an_excluded_person_cannot_vote_until_reinstated(study):
    annotator = join_study(study)
    set_excluded(annotator, True)

    with pytest.raises(ConflictError):
        cast_vote(annotator, position=1, answer="first")
    set_excluded(annotator, False)

    assert next_screen(annotator).state == "ballot"

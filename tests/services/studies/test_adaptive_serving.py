import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from django.db import connection
from django.db.models import Count

import samr_platform as samr
from annotation.models import Hold, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.people import set_excluded
from annotation.services.studies.results import results_of
from annotation.services.studies.studies import set_study_status
from annotation.services.studies.voting import cast_vote, join_study, next_screen, undo_vote
from annotation.services.studies.voting.joining import HandOff, Refusal, refusal_of
from annotation.services.studies.voting.screens import State
from tests.support.crowds import systems_study
from tests.support.steps import streamed

pytestmark = pytest.mark.django_db


def opened(systems, prompts, people, **design):
    study = systems_study(systems, prompts, **({"stop_early": True} | design))
    set_study_status(study, Study.Status.OPEN)
    annotators = [join_study(study) for _ in range(people)]
    for one in annotators:
        study.annotators.filter(pk=one.pk).update(seed=one.number)
    return study, annotators


def vote(annotator, best="s2"):
    """For the best where it is on offer. The others win by turns. False if there is no ballot."""
    ballot = next_screen(annotator).ballot
    if ballot:
        (first, prompt), (second, _) = ballot.first.split(), ballot.second.split()
        wins = first == best or (second != best and (first < second) == int(prompt) % 2)
        cast_vote(annotator, position=ballot.position, answer="first" if wins else "second")
    return bool(ballot)


def vote_to_the_end(annotators, **taste):
    while sum(vote(one, **taste) for one in annotators):
        pass


def matchups(study):
    return Counter(study.votes.values_list("pair__scheme_a", "pair__scheme_b"))


def assert_places_add_up(study):
    held = Counter(Hold.objects.values_list("pair", flat=True))
    cast = Counter(study.votes.filter(annotator__excluded=False).values_list("pair", flat=True))
    assert dict(study.pairs.filter(taken__gt=0).values_list("pk", "taken")) == held + cast


def test_votes_go_to_the_winners_matchups_and_the_export_gives_the_same_results(api):
    study, annotators = opened(6, 40, 3, panel_size=3)

    vote_to_the_end(annotators)

    study.refresh_from_db()
    results = api.get(f"/api/v1/studies/{study.pk}/results/").json()
    assert (study.status, results["verdict"]["leader"]) == ("stopped", "s2")
    assert results["verdict"]["settled"]
    assert sum(n for two, n in matchups(study).items() if 2 in two) > 0.7 * study.votes.count()
    assert (results["design"]["sampling"], results["pooled_share"]["s2"]) == ("adaptive", None)
    assert results["krippendorff_alpha"] is not None
    exported = streamed(api.get(f"/api/v1/studies/{study.pk}/votes.csv"))
    from_file = samr.agreement(exported).to_dict()
    for name in ("verdict", "words", "design", "withheld", "head_to_head", "bradley_terry"):
        assert from_file[name] == json.loads(json.dumps(results[name]))


@pytest.mark.parametrize("limit", [None, 1, 2])
def test_with_no_winner_every_pair_is_used_and_none_past_its_limit(limit):
    study, annotators = opened(3, 4, 3, votes_per_pair=limit)

    vote_to_the_end(annotators, best="")

    assert set(study.pairs.annotate(n=Count("votes")).values_list("n", flat=True)) == {limit or 3}
    assert {next_screen(one).state for one in annotators} == {State.FINISHED}
    assert_places_add_up(study)


@pytest.mark.django_db(transaction=True)
def test_racing_votes_and_exclusions_leave_each_pair_exactly_its_votes():
    study, annotators = opened(3, 6, 8, votes_per_pair=2, stop_early=False, adaptive=True)

    def take_part(annotator):
        for turn in range(6):
            if annotator.number == 1:
                set_excluded(annotators[1], turn % 2 == 0)
            with suppress(ConflictError):
                vote(annotator)
        connection.close()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(take_part, annotators))
    vote_to_the_end(annotators)

    assert np.bincount(results_of(study).votes.pair).tolist() == [2] * study.pair_count
    assert_places_add_up(study)


def test_the_first_to_come_is_spared_useless_pairs_and_does_not_decide_alone():
    study, (first, *later) = opened(5, 15, 4)

    vote_to_the_end([first])

    study.refresh_from_db()
    assert study.status == "open"
    assert all(matchups(study)[min(2, other), max(2, other)] == 15 for other in (0, 1, 3, 4))
    assert study.votes.count() < 80 < study.pair_count
    assert study.annotators.get(pk=first.pk).outcome == "completed"
    vote_to_the_end(later)
    study.refresh_from_db()
    assert study.status == "stopped"


def test_people_who_are_asked_for_a_number_of_votes_get_that_many():
    study, annotators = opened(4, 10, 1, votes_per_person=50)

    vote_to_the_end(annotators)

    assert study.votes.count() == 50


def test_an_undo_brings_back_the_same_pair_and_then_the_one_that_was_on_screen():
    study, (annotator,) = opened(4, 10, 1)
    ballots = []
    for _ in range(12):
        ballots.append(next_screen(annotator).ballot)
        vote(annotator)

    for ballot in reversed(ballots[5:]):
        assert undo_vote(annotator, position=ballot.position).ballot == ballot
    for ballot in ballots[5:]:
        assert next_screen(annotator).ballot == ballot
        vote(annotator)
    assert_places_add_up(study)


def test_an_exclusion_turns_the_sampling_at_once():
    study, (loud, quiet) = opened(3, 20, 2)
    for _ in range(30):
        vote(loud, best="s0")
    for _ in range(6):
        vote(quiet, best="s1")

    leaders = []
    for excluded in (True, False):
        set_excluded(loud, excluded)
        study.refresh_from_db()
        leaders.append(study.focus["leader"])
        assert_places_add_up(study)

    assert leaders == [1, 0]


def test_a_resumed_study_serves_every_pair():
    study, annotators = opened(3, 12, 1, panel_size=1)
    vote_to_the_end(annotators)
    assert results_of(study).verdict.settled
    assert study.votes.count() < study.pair_count

    set_study_status(study, Study.Status.OPEN)
    vote_to_the_end(annotators)

    assert study.votes.count() == study.pair_count


def test_a_newcomer_is_not_let_in_to_find_nothing_to_do():
    study, annotators = opened(4, 15, 1, votes_per_pair=1)
    vote_to_the_end(annotators)
    study.refresh_from_db()

    assert study.pairs.filter(filled=False).exists()
    assert refusal_of(study.invitations.get(), HandOff()) == Refusal.FULL


def test_it_is_the_default_for_three_schemes_that_stop_early(api, run):
    def created(**given):
        asked = {"run": run.pk, "schemes": ["samr-vt", "chi2", "tfidf"]} | given
        study = api.post("/api/v1/studies/", asked, format="json").json()
        return study["sampling"], study["pair_choice"]

    assert created(stop_early=True) == ("adaptive", "extreme")
    assert created(stop_early=True, pair_choice="random") == ("adaptive", "random")
    assert created(stop_early=True, sampling="random") == ("random", "random")
    assert created(stop_early=True, sampling="even") == ("extreme", "extreme")
    assert created(stop_early=True, schemes=["chi2", "tfidf"]) == ("extreme", "extreme")
    assert created(sampling="adaptive") == ("adaptive", "extreme")
    assert created() == ("extreme", "extreme")


def test_only_a_drafts_sampling_can_change(api):
    study = systems_study(3, 2)
    path = f"/api/v1/studies/{study.pk}/"

    changed = api.patch(path, {"stop_early": True}, format="json").json()
    api.post(f"{path}open/")

    assert changed["sampling"] == "adaptive"
    assert api.patch(path, {"sampling": "adaptive"}, format="json").status_code == 200
    assert api.patch(path, {"sampling": "even"}, format="json").status_code == 409

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Annotator, Hold, Pair, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.rankings.learning import usable_votes
from annotation.services.studies.people import set_excluded
from annotation.services.studies.results import results_of
from annotation.services.studies.vote_columns import vote_columns
from annotation.services.studies.voting import (
    cast_vote,
    join_by_invitation,
    join_study,
    next_ballot,
    next_screen,
    undo_vote,
)
from annotation.services.studies.voting.joining import HandOff
from modeling.stats.summary import summarise
from modeling.stats.vote_files import read_votes
from tests.support.steps import answer_all, streamed


def votes_a_pair():
    return sorted(Counter(Vote.objects.values_list("pair")).values())


def counted_a_pair(study):
    votes = vote_columns(Study.objects.get(pk=study.pk)).votes
    return sorted(Counter(votes.pair[~votes.excluded].tolist()).values())


def lapse():
    Hold.objects.update(until=0)


@pytest.mark.django_db(transaction=True)
def test_sixteen_racing_voters_give_each_pair_exactly_its_votes(open_study):
    study = open_study(votes_per_pair=3, venues=6, pairs_per_venue=4)

    def take_part(_):
        try:
            answer_all(join_study(study))
        finally:
            connection.close()

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(take_part, range(16)))

    assert votes_a_pair() == [3] * study.pair_count
    assert not Hold.objects.exists()


def test_pairs_complete_one_after_another_in_a_random_order(open_study):
    study = open_study(votes_per_pair=2, votes_per_person=5, seed=1)

    for _ in range(2):
        answer_all(join_study(study))

    assert votes_a_pair() == [2] * 5
    assert sorted(set(Vote.objects.values_list("pair__number", flat=True))) != [1, 2, 3, 4, 5]


def test_an_abandoned_pair_means_wait_then_passes_on_and_only_then_is_it_finished(open_study):
    study = open_study(votes_per_pair=1)
    leaver, stayer = join_study(study), join_study(study)
    abandoned = next_ballot(leaver)

    assert answer_all(stayer).state == "waiting"
    assert Annotator.objects.get(pk=stayer.pk).finished_at is None
    lapse()
    assert answer_all(stayer).state == "finished"

    with pytest.raises(ConflictError, match="went to someone else"):
        cast_vote(leaver, position=1, answer="first", ticket=abandoned.ticket)
    assert votes_a_pair() == [1] * 8


def test_a_late_vote_counts_while_nobody_needed_its_place(open_study):
    study = open_study(votes_per_pair=1, votes_per_person=3)
    late = join_study(study)
    ballot = next_ballot(late)
    lapse()
    answer_all(join_study(study))

    cast_vote(late, position=1, answer="first", ticket=ballot.ticket)

    assert votes_a_pair() == [1] * 4


def test_a_stale_page_cannot_vote_on_the_pair_that_replaced_its_own(open_study):
    annotator = join_study(open_study(votes_per_pair=1))
    second = cast_vote(annotator, position=next_ballot(annotator).position, answer="first").ballot
    first = undo_vote(annotator, position=1).ballot

    with pytest.raises(ConflictError):
        cast_vote(annotator, position=1, answer="first", ticket=second.ticket)

    assert cast_vote(annotator, position=1, answer="second", ticket=first.ticket).ballot == second


def test_an_excluded_person_hands_their_pair_on_at_once(open_study):
    study = open_study(votes_per_pair=1)
    excluded = join_study(study)
    next_ballot(excluded)

    set_excluded(excluded, True)

    assert answer_all(join_study(study)).state == next_screen(excluded).state == "finished"
    assert votes_a_pair() == [1] * 8


def test_an_exclusion_frees_its_pairs_for_newcomers_and_for_those_who_had_passed_them(open_study):
    study = open_study(votes_per_pair=1)
    excluded, other = join_study(study), join_study(study)
    for _ in range(5):
        cast_vote(excluded, position=next_ballot(excluded).position, answer="first")
    lapse()
    assert answer_all(other).state == "finished"

    set_excluded(excluded, True)
    newcomer = join_by_invitation(study.invitations.get(), HandOff())
    cast_vote(newcomer, position=next_ballot(newcomer).position, answer="first")
    lapse()
    answer_all(other)

    assert counted_a_pair(study) == [1] * 8


def test_after_reinstating_every_output_counts_only_a_pairs_first_votes(open_study, api):
    study = open_study(votes_per_pair=1)
    first, replacement = join_study(study), join_study(study)
    answer_all(first)
    before = results_of(study)
    set_excluded(first, True)
    for _ in range(5):
        cast_vote(replacement, position=next_ballot(replacement).position, answer="second")

    set_excluded(first, False)

    export = streamed(api.get(f"/api/v1/studies/{study.pk}/votes.csv"))
    rows = api.get(f"/api/v1/studies/{study.pk}/votes/").json()["results"]
    marks = Counter((row["annotator"], row["excluded"], row["surplus"]) for row in rows)
    assert marks == {(1, False, False): 8, (2, True, True): 5}
    read = read_votes(export)
    for summary in (results_of(study), summarise(read.votes, read.design)):
        assert (summary.vote_count, summary.excluded_votes) == (8, 0)
        assert summary.pooled_share == before.pooled_share
    assert usable_votes(simulated=False, invented=False).count() == 8
    assert next_screen(replacement).state == "finished"


@pytest.mark.django_db(transaction=True)
def test_exclusions_that_race_with_votes_leave_each_pair_exactly_its_votes(open_study):
    study = open_study(votes_per_pair=2)
    people = [join_study(study) for _ in range(6)]

    def act(number):
        for turn in range(6):
            if number < 2:
                set_excluded(people[number + 2], turn % 2 == 0)
            with suppress(ConflictError):
                if ballot := next_ballot(people[number]):
                    cast_vote(people[number], position=ballot.position, answer="first")
        connection.close()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(act, range(6)))
    for person in people:
        lapse()
        answer_all(person)

    assert counted_a_pair(study) == [2] * 8


def test_whatever_people_do_no_pair_passes_its_limit_and_all_can_be_filled(open_study):
    study = open_study(votes_per_pair=2, venues=2)
    people = [join_study(study) for _ in range(3)]
    kinds = ["vote", "vote", "vote", "undo", "look", "lapse", "exclude", "reinstate"]
    actions = st.tuples(st.sampled_from(people), st.sampled_from(kinds))

    @given(st.lists(actions, min_size=15, max_size=40))
    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    def check(steps):
        Vote.objects.all().delete()
        Hold.objects.all().delete()
        Pair.objects.update(taken=0, filled=False)
        Annotator.objects.update(vote_count=0, answer_count=0, next_turn=0)
        Annotator.objects.update(excluded=False, ending="", outcome="")
        for person, action in steps:
            screen = next_screen(person)
            if action == "vote" and screen.ballot:
                cast_vote(person, position=screen.ballot.position, answer="first")
            elif action == "undo" and screen.voter.answer_count and screen.voter.may_answer:
                undo_vote(person, position=screen.voter.answer_count)
            elif action == "lapse":
                lapse()
            elif action in ("exclude", "reinstate"):
                set_excluded(person, action == "exclude")
            assert max(counted_a_pair(study), default=0) <= 2
        for person in [*people, join_study(study), join_study(study)]:
            lapse()
            answer_all(person)
        assert counted_a_pair(study) == [2] * 4

    check()

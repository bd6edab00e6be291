"""How people end: their code, their record, and the place that they leave."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotation.models import Annotator, Study
from annotation.services.errors import ConflictError
from annotation.services.studies.invitations import invite, revoke_invitation
from annotation.services.studies.people import set_excluded
from annotation.services.studies.studies import change_study, set_study_status
from annotation.services.studies.voting import (
    cast_vote,
    join_by_invitation,
    join_study,
    leave_study,
    next_ballot,
    next_screen,
    undo_vote,
)
from annotation.services.studies.voting.joining import HandOff
from modeling.common.errors import InputError
from tests.support.samples import csv_rows
from tests.support.steps import answer_all, streamed

RETURN = "https://crowd.example/submissions/complete?cc="
CODES = {"completion_code": "C0DE42", "completion_url": f"{RETURN}C0DE42"}


def link_of(study, **kind):
    return invite(study, [""], **{"personal": False, "crowd": True} | kind)[0]


def participant(link, name="p1", votes=0):
    person = join_by_invitation(link, HandOff(name))
    for _ in range(votes):
        cast_vote(person, position=next_ballot(person).position, answer="first")
    return person


def page_of(person):
    return Client().get(person.path).text


def codes_on(page):
    return set(re.findall("C0DE42|CUTSHORT|FAILEDCHECKS", page))


def record_of(person):
    return Annotator.objects.values_list("outcome", "ending").get(pk=person.pk)


def go_quiet(person, minutes=6):
    Annotator.objects.filter(pk=person.pk).update(active_at=F("active_at") - 60 * minutes)


@pytest.mark.parametrize("votes", [0, 1])
@pytest.mark.parametrize(
    ("cause", "ending"),
    [
        ("close", "closed"),
        ("revoke", "removed"),
        ("exclude", "removed"),
        ("leave", "left"),
        ("replace", "timed_out"),
        ("run out", "no_pairs"),
    ],
)
def test_whoever_ends_early_never_gets_the_completion_code(open_study, api, cause, ending, votes):
    study = open_study(votes_per_pair=1, votes_per_person=8, **CODES)
    link = (
        link_of(study, personal=True, crowd=False) if cause == "revoke" else link_of(study, cap=1)
    )
    person = participant(link, votes=votes)

    if cause == "close":
        set_study_status(study, Study.Status.CLOSED)
    elif cause == "revoke":
        revoke_invitation(link)
    elif cause == "exclude":
        set_excluded(person, True)
    elif cause == "leave":
        Client().post(f"{person.path}answer/", {"position": 1, "answer": "leave"})
    elif cause == "replace":
        go_quiet(person)
        participant(link, "p2")
    else:
        person.holds.update(until=0)
        answer_all(join_study(study))
        next_screen(person)

    assert record_of(person) == ("cut_short" if votes else "no_votes", ending)
    page = page_of(person)
    assert codes_on(page) == ({"CUTSHORT"} if votes else set())
    assert (f"{RETURN}CUTSHORT" if votes else "return your submission") in page
    row = csv_rows(streamed(api.get(f"/api/v1/studies/{study.pk}/people.csv?finished=false")))[0]
    shown = [row[name] for name in ("participant_id", "ending", "votes", "votes_asked")]
    assert shown == ["p1", ending, str(votes), "8"]


def test_a_pause_ends_nobody_and_times_nobody_out(open_study):
    study = open_study(votes_per_person=2, **CODES)
    link = link_of(study, cap=1)
    person = participant(link, votes=1)

    set_study_status(study, Study.Status.PAUSED)
    paused = page_of(person)
    go_quiet(person, minutes=600)
    set_study_status(study, Study.Status.OPEN)

    assert "Voting is paused" in paused
    assert (codes_on(paused), record_of(person)) == (set(), ("", ""))
    with pytest.raises(ConflictError, match="full"):
        participant(link, "p2")
    study.events.update(created_at=timezone.now() - timedelta(minutes=6))
    assert "First review" in Client().post(f"{link.path}?PROLIFIC_PID=p2", follow=True).text


def test_work_that_earned_a_code_cannot_be_undone(open_study):
    person = participant(link_of(open_study(votes_per_person=1, **CODES)), votes=1)

    with pytest.raises(ConflictError, match="has ended"):
        undo_vote(person, position=1)

    assert record_of(person) == ("completed", "done")
    assert codes_on(page_of(person)) == {"C0DE42"}
    assert "Undo</button>" not in page_of(person)


def test_a_volunteer_who_undoes_the_last_vote_is_no_longer_finished(study):
    person = join_study(study)
    answer_all(person)

    undo_vote(person, position=8)

    assert not Annotator.objects.get().finished


def test_with_no_number_asked_of_each_the_last_pair_completes(open_study):
    study = open_study(votes_per_pair=1, **CODES)
    one, other = participant(link_of(study), "p2", votes=3), participant(link_of(study), "p3", 3)

    for person in (one, other, one):
        answer_all(person)

    assert {record_of(one), record_of(other)} == {("completed", "no_pairs")}


@pytest.mark.parametrize(
    ("length", "misses", "code"),
    [(100, 0, "C0DE42"), (100, 1, "FAILEDCHECKS"), (900, 1, "C0DE42"), (900, 2, "FAILEDCHECKS")],
)
def test_a_study_of_five_minutes_forgives_one_failed_check(open_study, length, misses, code):
    study = open_study("attention", "attention", **CODES)
    Study.objects.update(mean_length=length)
    person = participant(link_of(study))

    while ballot := next_ballot(person):
        wrong = any(
            text in (ballot.first, ballot.second) for text in ["Wrong 0", "Wrong 1"][:misses]
        )
        answer = "first" if ballot.first.startswith("Right") != wrong else "second"
        cast_vote(person, position=ballot.position, answer=answer)

    assert codes_on(page_of(person)) == {code}


def test_an_address_with_no_code_in_it_is_only_for_those_who_complete(open_study):
    study = open_study(completion_url="https://crowd.example/credit/77")
    person = participant(link_of(study), votes=1)

    leave_study(person)

    assert "crowd.example" not in page_of(person)
    assert codes_on(page_of(person)) == {"CUTSHORT"}


@pytest.mark.parametrize(
    "codes",
    [{"cut_short_code": "c0de42"}, {"failed_checks_code": "CUTSHORT"}, {"cut_short_code": "OTHER"}],
)
def test_two_endings_cannot_share_a_code(draft, codes):
    with pytest.raises(InputError, match="own code"):
        change_study(draft, completion_code="C0DE42", completion_url=f"{RETURN}OTHER", **codes)


@pytest.mark.parametrize("cause", ["closed", "full", "revoked"])
def test_a_late_arrival_is_told_to_return_the_submission(open_study, cause):
    study = open_study(**CODES)
    link = link_of(study, cap=1 if cause == "full" else None)
    participant(link)
    if cause == "closed":
        set_study_status(study, Study.Status.CLOSED)
    elif cause == "revoked":
        revoke_invitation(link)

    page = Client().post(f"{link.path}?PROLIFIC_PID=late", follow=True).text

    assert "return your submission" in page
    assert (codes_on(page), Annotator.objects.count()) == (set(), 1)


@pytest.mark.parametrize("cause", ["left", "quiet", "excluded"])
def test_a_cap_counts_those_who_complete_and_not_those_who_went(open_study, cause):
    study = open_study(votes_per_person=2)
    link = link_of(study, cap=2)
    done, gone = participant(link, "done", votes=2), participant(link, "gone", votes=1)
    go_quiet(done)
    with pytest.raises(ConflictError, match="full"):
        participant(link, "early")

    {"left": leave_study, "quiet": go_quiet, "excluded": lambda one: set_excluded(one, True)}[
        cause
    ](gone)
    participant(link, "replacement")
    set_excluded(gone, False)

    with pytest.raises(ConflictError, match="full"):
        participant(link, "one too many")
    with pytest.raises(ConflictError):
        cast_vote(gone, position=2, answer="first")


def test_someone_quiet_goes_on_if_nobody_needed_their_place_or_one_is_free_again(study):
    link = link_of(study, cap=1)
    slow = participant(link, "slow", votes=1)
    go_quiet(slow)
    cast_vote(slow, position=2, answer="first")
    go_quiet(slow)

    leave_study(participant(link, "fickle"))

    assert record_of(slow) == ("cut_short", "timed_out")
    assert next_ballot(slow).position == 3
    assert record_of(slow) == ("", "")
    with pytest.raises(ConflictError, match="full"):
        participant(link, "another")


@pytest.mark.django_db(transaction=True)
def test_racing_arrivals_get_exactly_the_free_places_and_one_place_an_id(study):
    link = link_of(study, cap=4)
    for person in [participant(link, f"old{n}") for n in range(4)][:3]:
        go_quiet(person)

    def arrive(name):
        with suppress(ConflictError):
            participant(link, name)
        connection.close()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(arrive, [f"{case}{n}" for n in range(8) for case in ("new", "NEW")]))

    voting = Annotator.objects.filter(ending="").values_list("participant_id", flat=True)
    assert len({name.lower() for name in voting}) == len(voting) == 4
    assert Annotator.objects.filter(ending="timed_out").count() == 3

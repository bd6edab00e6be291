import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.test import Client

from annotation.models import Annotator, Study, Vote
from tests.support.steps import vote_for


def answer(client, study, position, choice="first", partial=True):
    headers = {"X-Partial": "1"} if partial else {}
    fields = {"position": position, "answer": choice}
    return client.post(f"{study.annotator_path}answer/", fields, headers=headers, follow=True)


def shown(response):
    return re.findall(r'<p class="text" dir="auto">(.*?)</p>', response.text)


def test_opening_the_link_shows_instructions_and_joins_nobody(study, client):
    page = client.get(study.annotator_path).text

    assert "Imagine that you own the venue" in page
    assert "8 pairs" in page
    assert not Annotator.objects.exists()


def test_a_ballot_shows_the_venue_its_category_and_two_reviews_and_stays_on_reload(study, client):
    first = client.post(study.annotator_path, follow=True)
    again = client.post(study.annotator_path, follow=True)
    answer(client, study, 1)

    pair = Vote.objects.get().pair
    assert pair.group.heading in first.text
    assert pair.group.category in first.text
    assert len(shown(first)) == 2
    assert shown(first) == shown(again)
    assert Annotator.objects.count() == 1


def test_nothing_sent_to_an_annotator_names_a_scheme_score_rank_or_other_voter(study, client):
    Study.objects.update(name="Leaky title")
    vote_for(study, "aaaaaaaa", name="Earlier voter")
    responses = [client.get(study.annotator_path), client.post(study.annotator_path)]
    responses += [client.get(study.annotator_path), client.get("/vote/wrong/")]
    responses += [answer(client, study, position) for position in range(1, 9)]

    sent = "".join(f"{one.headers}{one.cookies}{one.text}" for one in responses)
    sent = re.sub(r'(csrftoken=|csrfmiddlewaretoken" value=")\w+', "", sent)
    assets = set(re.findall(r'"/static/([^"]+)"', sent))
    for asset in assets:
        sent += Path(finders.find(asset)).read_text()

    assert len(assets) == 4
    assert "All done" in sent
    leaks = (
        r"samr|chi2|χ|scheme|score|\brank|spearman|review_[ab]|a_first|invented-\d|leaky|earlier"
    )
    assert re.findall(leaks, sent, re.IGNORECASE) == []


def test_voting_and_undo_work_without_scripts(study, client):
    first = client.post(study.annotator_path, follow=True)

    second = answer(client, study, 1, partial=False)
    undone = answer(client, study, 2, "undo", partial=False)

    assert "1 of 8 done" in second.text
    assert shown(undone) == shown(first) != shown(second)
    assert not Vote.objects.exists()


def test_the_personal_link_resumes_in_another_browser(study, client):
    client.post(study.annotator_path)
    here = answer(client, study, 1)

    link = re.search(r'value="http://[^/]+(\S+)"', client.get(study.annotator_path).text).group(1)

    assert shown(Client().get(link, follow=True)) == shown(here)


def test_a_vote_sent_after_a_pause_says_that_it_was_not_saved(study, client):
    client.post(study.annotator_path)
    Study.objects.update(status="paused")

    response = answer(client, study, 1)

    assert "not saved" in response.text
    assert "Voting is paused" in response.text
    assert (shown(response), Vote.objects.count()) == ([], 0)


def test_a_draft_takes_nobody(draft, client):
    assert "not opened yet" in client.post(draft.annotator_path, follow=True).text
    assert not Annotator.objects.exists()


def test_people_cannot_join_a_simulated_study(study, client):
    Study.objects.update(simulated=True)

    assert client.post(study.annotator_path).status_code == 404


def test_invented_reviews_are_marked_for_annotators(study, client):
    assert "Invented" not in client.post(study.annotator_path, follow=True).text

    Study.objects.update(invented=True)

    assert "Invented reviews" in client.get(study.annotator_path).text


def test_malformed_answers_and_strangers_store_nothing(study, client):
    assert "Start" in answer(client, study, 1).text
    client.post(study.annotator_path)

    for position, choice in [(1, "samr-vt"), ("x", "first"), (10**30, "first")]:
        assert answer(client, study, position, choice).status_code == 400
    assert not Vote.objects.exists()


@pytest.mark.parametrize(
    "odd", [{"seconds": "nan"}, {"seconds": "inf"}, {"comment": "a\0b"}, {"ticket": "x" * 33}]
)
def test_an_answer_with_an_odd_field_is_refused_by_its_name(study, client, odd):
    client.post(study.annotator_path)

    refusal = client.post(
        f"{study.annotator_path}answer/", {"position": 1, "answer": "first"} | odd
    )

    assert (refusal.status_code, next(iter(odd)) in refusal.text) == (400, True)
    assert not Vote.objects.exists()


def test_someone_who_has_voted_finds_nothing_once_the_study_is_deleted(study, client):
    client.post(study.annotator_path)
    answer(client, study, 1)
    Study.objects.update(published=False)

    assert answer(client, study, 2).status_code == 404
    assert client.get(study.annotator_path).status_code == 404
